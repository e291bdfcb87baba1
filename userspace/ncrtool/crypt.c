// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands encrypt and decrypt. */
#include <errno.h>

#include "algorithm.h"
#include "commands.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "envelope.h"
#include "name.h"
#include "policy.h"

/* More than a cipher adds to its input, or holds back from it. */
#define SLACK NCR_MAX_VALUE

struct crypting {
	enum ncr_operation op;
	const char *label;
	int key;
	const struct algorithm *algorithm;
	struct input input;
};

static bool is_aead(const struct algorithm *algorithm)
{
	return algorithm->options & OPT(AAD);
}

static size_t crypt_check(const struct crypting *job, ssize_t len)
{
	bool decrypts = job->op == NCR_OP_DECRYPT;

	policy_explain(len, job->key, job->label, decrypts ? NCR_KEY_DECRYPT : NCR_KEY_ENCRYPT);
	if (len == -EBADMSG)
		die(STATUS_NOT_AUTHENTIC,
		    "decryption failed: %s is damaged, or the key or options are not its own",
		    job->input.name);
	if ((len == -EMSGSIZE || len == -E2BIG) && job->algorithm->family == NCR_TYPE_RSA &&
	    !decrypts)
		die(STATUS_BAD_INPUT, "%s is too long for RSA; encrypt files with an AES key",
		    job->input.name);
	if (len == -E2BIG && decrypts && is_aead(job->algorithm))
		die(STATUS_BAD_INPUT, "%s decrypts at most %u bytes; raise the module's max_input",
		    job->algorithm->name, kernel_max_input());
	return must(len, "cannot %s with '%s'", decrypts ? "decrypt" : "encrypt", job->label);
}

/* Returns the length of the output. */
static uint64_t run_session(const struct crypting *job)
{
	struct ncr_params *params = algorithm_params(job->algorithm, kernel_key_info(job->key));
	int session = (int)crypt_check(job, ncr_session_init(kernel(), job->op, job->key, params));
	uint8_t *in = xalloc(INPUT_CHUNK), *out = xalloc(INPUT_CHUNK + SLACK);
	uint64_t total = 0;
	struct bytes chunk;
	size_t len;

	while ((chunk = input_read(job->input, in, INPUT_CHUNK)).len == INPUT_CHUNK) {
		len = crypt_check(job, ncr_session_update(kernel(), session, in, chunk.len, out,
							  INPUT_CHUNK + SLACK));
		output_write(bytes_of(out, len));
		total += len;
	}
	len = crypt_check(job, ncr_session_final(kernel(), session, in, chunk.len, NULL, 0));
	out = xalloc(len);
	len = crypt_check(job, ncr_session_final(kernel(), session, in, chunk.len, out, len));
	output_write(bytes_of(out, len));
	return total + len;
}

static struct crypting crypt_begin(enum ncr_operation op, const struct name *name, int key)
{
	return (struct crypting){
		.op = op,
		.label = name->label,
		.key = key,
		.algorithm = algorithm_choose(JOB_CRYPT, kernel_key_info(key), name->label),
		.input = input_open(operand(1)),
	};
}

/* Before any input is read, or a key that may not do this would look like a damaged file. */
static void check_key(const struct crypting *job)
{
	static const uint8_t zeros[AEAD_TAG_SIZE];
	struct ncr_params *params = ncr_params_new();

	ncr_params_set_u32(params, NCR_ATTR_ALGORITHM, job->algorithm->id);
	ncr_params_set(params, NCR_ATTR_IV, zeros, ENVELOPE_NONCE_SIZE);
	crypt_check(job,
		    ncr_once(kernel(), job->op, job->key, params, zeros, sizeof(zeros), NULL, 0));
	ncr_params_free(params);
}

static bool uses_envelope(const struct crypting *job)
{
	if (option(OPT_ALGORITHM) || !is_aead(job->algorithm))
		return false;
	options_check("without --algorithm, this key", algorithm_options(JOB_CRYPT), 0);
	check_key(job);
	return true;
}

static void check_can_decrypt(const struct name *name)
{
	uint32_t flags = ncr_params_get_u32(name_info(name), NCR_ATTR_FLAGS);

	if (name->key.object && (flags & NCR_KEY_ENCRYPT) && !(flags & NCR_KEY_DECRYPT))
		die(STATUS_REFUSED, "'%s' could not decrypt the result; "
		    "use a key with --usage encrypt,decrypt, or name an --algorithm", name->label);
}

void cmd_encrypt(void)
{
	struct name name = name_find(operand(0), OPT_ID);
	struct crypting job = crypt_begin(NCR_OP_ENCRYPT, &name, name_load_public(&name));

	output_expect_binary();
	if (!option(OPT_ALGORITHM))
		check_can_decrypt(&name);
	if (uses_envelope(&job))
		envelope_seal(job.input, job.key, job.algorithm->id, name.label);
	else if (run_session(&job) > kernel_max_input() + AEAD_TAG_SIZE && is_aead(job.algorithm))
		note("to decrypt this with ncrtool, first raise the module's max_input above %u",
		     kernel_max_input());
}

void cmd_decrypt(void)
{
	struct name name = name_find(operand(0), OPT_ID);
	struct crypting job = crypt_begin(NCR_OP_DECRYPT, &name, name_load(&name));

	if (uses_envelope(&job))
		envelope_open(job.input, job.key, job.algorithm->id, name.label);
	else
		run_session(&job);
}
