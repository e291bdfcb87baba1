// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that have the kernel make a key: at random, or from another. */
#include "algorithm.h"
#include "commands.h"
#include "common/input.h"
#include "common/kernel.h"
#include "common/output.h"
#include "common/report.h"
#include "describe.h"
#include "load.h"
#include "policy.h"
#include "save.h"

static const struct key_type *describe_key(struct ncr_params *params, const char *type_name,
					   bool is_derived)
{
	uint32_t bits;
	const struct key_type *type = type_parse(type_name, &bits);

	/* A derived generic key is as long as the derivation's result. */
	if (!bits && !(is_derived && type->id == NCR_TYPE_GENERIC))
		bits = type->usual_bits;
	ncr_params_set_u32(params, NCR_ATTR_TYPE, type->id);
	if (bits)
		ncr_params_set_u32(params, NCR_ATTR_BITS, bits);
	policy_set_holder(params);
	policy_set_flags(params, type, type->usage, false);
	return type;
}

static void generate_keep(const struct name *name, int key)
{
	save(name, (int)must(key, "cannot make '%s'", name->label), NULL);
	describe_new(name->label, OPT_NONE);
}

void cmd_generate(void)
{
	struct ncr_params *params = ncr_params_new();
	struct name name;

	describe_key(params, option(OPT_TYPE), false);
	name = name_claim(operand(0), OPT_NONE);
	generate_keep(&name, ncr_key_generate(kernel(), params));
}

static bool same_group(const struct ncr_params *own, const struct ncr_params *peer)
{
	if (type_of(own)->family != NCR_TYPE_DH || type_of(peer)->id != NCR_TYPE_DH)
		return type_of(own) == type_of(peer);
	return bytes_equal(magnitude(attribute(own, NCR_ATTR_DOMAIN_P)),
			   magnitude(attribute(peer, NCR_ATTR_DOMAIN_P)));
}

static void set_peer(struct ncr_params *params, const struct ncr_params *own)
{
	const struct ncr_params *peer = load_public_key(option(OPT_PEER));
	struct bytes value = attribute(peer, NCR_ATTR_PUBLIC);

	if (!same_group(own, peer))
		die(STATUS_BAD_INPUT, "the peer's key is of type %s; '%s' needs one of type %s",
		    type_describe(peer), option(OPT_FROM), type_describe(own));
	ncr_params_set(params, NCR_ATTR_PEER, value.data, value.len);
}

/* The algorithm that does @job with the key @parent, and the description of the key to be made. */
static struct ncr_params *derivation(enum job job, int parent, const char *label)
{
	const struct ncr_params *info = kernel_key_info(parent);
	struct ncr_params *params = algorithm_params(algorithm_choose(job, info, label), info);

	if (describe_key(params, option(OPT_TYPE) ?: "generic", true)->is_pair)
		die(STATUS_USAGE, "a derived key is a secret one; give a --type such as aes:256");
	return params;
}

void cmd_derive(void)
{
	struct name name = name_claim(operand(0), OPT_NONE);
	struct name from = name_find(option(OPT_FROM), OPT_ID);
	int key, parent = name_load(&from);
	struct ncr_params *params = derivation(JOB_DERIVE, parent, from.label);

	if (option(OPT_PEER))
		set_peer(params, kernel_key_info(parent));
	key = ncr_key_derive(kernel(), parent, params);
	generate_keep(&name, (int)policy_explain(key, parent, from.label, NCR_KEY_DERIVE));
}

/* The key that --from or --peer names. Of another type, it is loaded only to be refused. */
static int load_recipient(void)
{
	struct ncr_params *peer;

	if (!option(OPT_FROM) == !option(OPT_PEER))
		die(STATUS_USAGE, "name the ML-KEM key with either --from or --peer");
	if (option(OPT_FROM)) {
		struct name from = name_find(option(OPT_FROM), OPT_ID);

		return name_load_public(&from);
	}
	peer = ncr_params_dup(load_public_key(option(OPT_PEER)));
	ncr_params_set_u32(peer, NCR_ATTR_FLAGS, type_of(peer)->usage & NCR_KEY_ENCAPSULATE);
	return (int)must(ncr_key_import(kernel(), peer), "cannot use the key in %s",
			 input_name(option(OPT_PEER)));
}

void cmd_encapsulate(void)
{
	struct name name = name_claim(operand(0), OPT_NONE);
	const char *label = option(OPT_FROM) ?: option(OPT_PEER);
	int key, recipient = load_recipient();
	uint8_t *ciphertext;
	size_t len;

	output_expect_binary();
	key = ncr_key_encapsulate(kernel(), recipient, derivation(JOB_ENCAPSULATE, recipient, label),
				  &ciphertext, &len);
	must(policy_explain(key, recipient, label, NCR_KEY_ENCAPSULATE), "cannot make '%s'",
	     name.label);
	/* A key whose ciphertext was lost would only take up the name. */
	output_write(adopt(ciphertext, len));
	save(&name, key, NULL);
}

void cmd_decapsulate(void)
{
	struct name name = name_claim(operand(0), OPT_NONE);
	struct name from = name_find(option(OPT_FROM), OPT_ID);
	int key, parent = name_load(&from);
	struct ncr_params *params = derivation(JOB_DECAPSULATE, parent, from.label);
	struct bytes ciphertext = input_slurp(operand(1), "a ciphertext");

	if (ciphertext.len > NCR_MAX_PUBLIC)
		die(STATUS_BAD_INPUT, "%s is too long for an ML-KEM ciphertext", input_name(operand(1)));
	ncr_params_set(params, NCR_ATTR_PEER, ciphertext.data, ciphertext.len);
	key = ncr_key_derive(kernel(), parent, params);
	generate_keep(&name, (int)policy_explain(key, parent, from.label, NCR_KEY_DECAPSULATE));
}
