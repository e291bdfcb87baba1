// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that have the kernel make a key: generate and derive. */
#include "algorithm.h"
#include "commands.h"
#include "common/kernel.h"
#include "common/report.h"
#include "describe.h"
#include "load.h"
#include "policy.h"
#include "save.h"

static const struct key_type *describe_key(struct ncr_params *params, const char *type_name)
{
	uint32_t bits;
	const struct key_type *type = type_parse(type_name, &bits);

	/* A derived generic key is as long as the derivation's result. */
	if (!bits && !(option(OPT_FROM) && type->id == NCR_TYPE_GENERIC))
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

	describe_key(params, option(OPT_TYPE));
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

void cmd_derive(void)
{
	struct name name = name_claim(operand(0), OPT_NONE);
	struct name from = name_find(option(OPT_FROM), OPT_ID);
	int key, parent = name_load(&from);
	const struct ncr_params *info = kernel_key_info(parent);
	const struct algorithm *algorithm = algorithm_choose(JOB_DERIVE, info, from.label);
	struct ncr_params *params = algorithm_params(algorithm, info);

	if (describe_key(params, option(OPT_TYPE) ?: "generic")->is_pair)
		die(STATUS_USAGE, "a derived key is a secret one; give a --type such as aes:256");
	if (option(OPT_PEER))
		set_peer(params, info);
	key = ncr_key_derive(kernel(), parent, params);
	generate_keep(&name, (int)policy_explain(key, parent, from.label, NCR_KEY_DERIVE));
}
