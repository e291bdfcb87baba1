// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands wrap and unwrap. */
#include <errno.h>

#include "algorithm.h"
#include "commands.h"
#include "common/input.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "describe.h"
#include "policy.h"
#include "save.h"

static struct ncr_params *wrapping_params(const struct name *with, int key)
{
	const struct ncr_params *info = kernel_key_info(key);

	if (ncr_params_get_u32(info, NCR_ATTR_PURPOSE) != NCR_PURPOSE_WRAPPING)
		die(STATUS_REFUSED,
		    "'%s' is not a wrapping key; generate or store one with --wrapping",
		    with->label);
	return algorithm_params(algorithm_choose(JOB_WRAP, info, with->label), info);
}

void cmd_wrap(void)
{
	struct name name = name_find(operand(0), OPT_ID);
	struct name with = name_find(option(OPT_WITH), OPT_WITH_ID);
	int key = name_load(&name);
	int wrapping_key = with.key.object ? name_load(&with) : name_load_public(&with);
	uint8_t *wrapped;
	const struct ncr_params *params = wrapping_params(&with, wrapping_key);
	ssize_t len = (option(OPT_BARE) ? ncr_key_wrap_bare : ncr_key_wrap)(kernel(), key, wrapping_key,
									    params, &wrapped);

	must(policy_explain(len, key, name.label,
			    option(OPT_BARE) ? NCR_KEY_EXPORTABLE : NCR_KEY_WRAPPABLE),
	     "cannot wrap '%s' with '%s'", name.label, with.label);
	output_expect_binary();
	output_write(adopt(wrapped, len));
}

/* The two AES algorithms check different constants, so only the right one accepts. */
static int wrap_unwrap(int wrapping_key, struct ncr_params *params, struct bytes wrapped)
{
	int key = ncr_key_unwrap(kernel(), wrapping_key, params, wrapped.data, wrapped.len);

	if (key != -EBADMSG || option(OPT_ALGORITHM) ||
	    ncr_params_get_u32(params, NCR_ATTR_ALGORITHM) != NCR_ALG_AES_KWP)
		return key;
	ncr_params_set_u32(params, NCR_ATTR_ALGORITHM, NCR_ALG_AES_KW);
	return ncr_key_unwrap(kernel(), wrapping_key, params, wrapped.data, wrapped.len);
}

static bool flags_are_chosen(void)
{
	return option(OPT_USAGE) || option(OPT_EXPORTABLE) || option(OPT_WRAPPABLE) ||
	       option(OPT_HASHABLE) || option(OPT_AUDIT);
}

/* Choosing other flags costs the key none of its uses. */
static void keep_usage(struct ncr_params *params, const struct ncr_params *info)
{
	uint32_t usage = ncr_params_get_u32(info, NCR_ATTR_FLAGS) & USAGE_FLAGS;

	policy_set_flags(params, type_of(info), usage, false);
}

/* Only the kernel can tell whether the payload has flags of its own: it then needs none. */
static int unwrap_as_asked(int wrapping_key, struct ncr_params *params, struct bytes wrapped)
{
	const struct key_type *type = NULL;
	uint32_t bits;
	int key;

	if (option(OPT_TYPE)) {
		type = type_parse(option(OPT_TYPE), &bits);
		ncr_params_set_u32(params, NCR_ATTR_TYPE, type->id);
	}
	key = wrap_unwrap(wrapping_key, params, wrapped);
	if (key == -ENODATA && !type)
		die(STATUS_USAGE, "%s holds a bare key; say what it is, such as --type aes or rsa",
		    input_name(operand(1)));
	if (key == -ENODATA)
		policy_set_flags(params, type, type_bare_usage(type), false);
	else if (key > 0 && flags_are_chosen())
		keep_usage(params, kernel_key_info(key));
	else
		return key;
	return wrap_unwrap(wrapping_key, params, wrapped);
}

/* A payload does not say which group may use the key on this host. */
static int share_with_group(int key)
{
	uint32_t flags = ncr_params_get_u32(kernel_key_info(key), NCR_ATTR_FLAGS);
	struct ncr_params *params = ncr_params_new();

	ncr_params_set_u32(params, NCR_ATTR_FLAGS, flags | NCR_KEY_GROUP);
	return (int)must(ncr_key_copy(kernel(), key, params), "cannot share the key");
}

void cmd_unwrap(void)
{
	struct name name = name_claim(operand(0), OPT_ID);
	struct name with = name_find(option(OPT_WITH), OPT_WITH_ID);
	const char *source = input_name(operand(1));
	int key, wrapping_key = name_load(&with);
	struct ncr_params *params = wrapping_params(&with, wrapping_key);
	struct bytes wrapped = input_slurp(operand(1), "a wrapped key");

	policy_set_holder(params);
	key = unwrap_as_asked(wrapping_key, params, wrapped);
	if (key == -EBADMSG || key == -EMSGSIZE)
		die(STATUS_NOT_AUTHENTIC, "%s is damaged, or was not wrapped with '%s'; "
		    "check both, and copy the file as binary", source, with.label);
	must(key, "cannot unwrap %s with '%s'", source, with.label);
	type_expect(kernel_key_info(key), source);
	save(&name, option(OPT_GROUP) ? share_with_group(key) : key, NULL);
	describe_new(name.label, OPT_ID);
}
