// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands sign and verify. */
#include <errno.h>
#include <ncr/der.h>

#include "algorithm.h"
#include "commands.h"
#include "common/input.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "name.h"
#include "policy.h"
#include "sign.h"

struct signing {
	const struct ncr_params *info;
	int session;
	bool is_der;
};

struct bytes signature_der(struct bytes raw)
{
	uint8_t *der;
	size_t len = must(ncr_der_encode_signature(raw.data, raw.len, &der),
			  "cannot encode the signature");

	return adopt(der, len);
}

static struct signing sign_begin(const struct name *name, enum ncr_operation op, int key)
{
	struct signing signing = { .info = kernel_key_info(key) };
	const struct algorithm *algorithm = algorithm_choose(JOB_SIGN, signing.info, name->label);

	signing.session = ncr_session_init(kernel(), op, key,
					   algorithm_params(algorithm, signing.info));
	policy_explain(signing.session, key, name->label,
		       op == NCR_OP_SIGN ? NCR_KEY_SIGN : NCR_KEY_VERIFY);
	must(signing.session, "cannot use '%s'", name->label);
	signing.is_der = (algorithm->options & OPT(FORMAT)) &&
			 option_format(FORMAT_DER | FORMAT_RAW, FORMAT_DER) == FORMAT_DER;
	return signing;
}

static void sign_absorb(const struct signing *signing, const char *path)
{
	struct input input = input_open(path);
	uint8_t *buffer = xalloc(INPUT_CHUNK);
	struct bytes chunk;

	do {
		int err;

		chunk = input_read(input, buffer, INPUT_CHUNK);
		err = ncr_session_absorb(kernel(), signing->session, chunk.data, chunk.len);
		if (err == -E2BIG && type_of(signing->info)->id == NCR_TYPE_ED25519)
			die(STATUS_BAD_INPUT, "Ed25519 takes at most %u bytes, and %s is longer; "
			    "sign its digest instead", kernel_max_input(), input.name);
		must(err, "cannot take in %s", input.name);
	} while (chunk.len == INPUT_CHUNK);
}

void cmd_sign(void)
{
	struct name name = name_find(operand(0), OPT_ID);
	struct signing signing = sign_begin(&name, NCR_OP_SIGN, name_load(&name));
	uint8_t *buffer = xalloc(NCR_MAX_PUBLIC);
	struct bytes signature = { buffer, 0 };

	output_expect_binary();
	sign_absorb(&signing, operand(1));
	signature.len = must(ncr_session_final(kernel(), signing.session, NULL, 0, buffer,
					       NCR_MAX_PUBLIC),
			     "cannot sign with '%s'", name.label);
	output_write(signing.is_der ? signature_der(signature) : signature);
}

static struct bytes signature_raw(const struct ncr_params *info, struct bytes der)
{
	size_t width = attribute(info, NCR_ATTR_PUBLIC).len / 2;
	uint8_t *raw;

	if (type_of(info)->id == NCR_TYPE_DSA)
		width = magnitude(attribute(info, NCR_ATTR_DOMAIN_Q)).len;
	raw = xalloc(2 * width);
	if (ncr_der_decode_signature(der.data, der.len, raw, 2 * width) < 0)
		die(STATUS_NOT_AUTHENTIC, "the signature is wrong: it is not DER for this key; "
		    "if it is r and s side by side, add --format raw");
	return bytes_of(raw, 2 * width);
}

void cmd_verify(void)
{
	struct name name = name_find(operand(0), OPT_ID);
	struct signing signing = sign_begin(&name, NCR_OP_VERIFY, name_load_public(&name));
	struct bytes signature;
	int err = -EKEYREJECTED;

	if (input_is_stdin(operand(1)) && input_is_stdin(operand(2)))
		die(STATUS_USAGE,
		    "the signature and the data cannot both come from standard input");
	signature = input_slurp(operand(1), "a signature");
	if (signing.is_der)
		signature = signature_raw(signing.info, signature);
	sign_absorb(&signing, operand(2));
	if (signature.len && signature.len <= NCR_MAX_PUBLIC)
		err = ncr_session_verify(kernel(), signing.session, signature.data, signature.len);
	if (err == -EKEYREJECTED)
		die(STATUS_NOT_AUTHENTIC,
		    "the signature is wrong: '%s' did not sign this data with this algorithm and "
		    "%s", name.label,
		    type_of(signing.info)->family == NCR_TYPE_ML_DSA_44 ? "context" : "hash");
	must(err, "cannot verify with '%s'", name.label);
}
