// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <ncr/named.h>

#include "common/account.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "common/stores.h"
#include "policy.h"

#define PUBLIC_USAGE (NCR_KEY_ENCRYPT | NCR_KEY_VERIFY | NCR_KEY_WRAP | NCR_KEY_ENCAPSULATE)

static const struct flag {
	const char *name;
	uint32_t bit;
	uint32_t public_half;	/* what anyone with the public key could do anyway */
	enum option option;	/* that asks for it */
} flags[] = {
	{ "sign", NCR_KEY_SIGN, NCR_KEY_VERIFY, OPT_USAGE },
	{ "verify", NCR_KEY_VERIFY, 0, OPT_USAGE },
	{ "encrypt", NCR_KEY_ENCRYPT, 0, OPT_USAGE },
	{ "decrypt", NCR_KEY_DECRYPT, NCR_KEY_ENCRYPT, OPT_USAGE },
	{ "derive", NCR_KEY_DERIVE, 0, OPT_USAGE },
	{ "wrap", NCR_KEY_WRAP, 0, OPT_USAGE },
	{ "unwrap", NCR_KEY_UNWRAP, NCR_KEY_WRAP, OPT_USAGE },
	{ "encapsulate", NCR_KEY_ENCAPSULATE, 0, OPT_USAGE },
	{ "decapsulate", NCR_KEY_DECAPSULATE, NCR_KEY_ENCAPSULATE, OPT_USAGE },
	{ "exportable", NCR_KEY_EXPORTABLE, 0, OPT_EXPORTABLE },
	{ "wrappable", NCR_KEY_WRAPPABLE, 0, OPT_WRAPPABLE },
	{ "hashable", NCR_KEY_HASHABLE, 0, OPT_HASHABLE },
	{ "group", NCR_KEY_GROUP, 0, OPT_GROUP },
	{ "audited", NCR_KEY_AUDITED, 0, OPT_AUDIT },
	{ "untrusted", NCR_KEY_UNTRUSTED, 0, OPT_NONE },
	{ "external", NCR_KEY_EXTERNAL, 0, OPT_NONE },
	{ "was-exportable", NCR_KEY_WAS_EXPORTABLE, 0, OPT_NONE },
	{ "was-wrappable", NCR_KEY_WAS_WRAPPABLE, 0, OPT_NONE },
};

const char **flag_names(uint32_t bits)
{
	const char **names = xalloc((ARRAY_SIZE(flags) + 1) * sizeof(*names)), **next = names;

	for_each_row(flag, flags)
		if (bits & flag->bit)
			*next++ = flag->name;
	return names;
}

const char *flag_list(uint32_t bits)
{
	const char **names = flag_names(bits), *list = *names ?: "-";

	while (*names && *++names)
		list = xformat("%s,%s", list, *names);
	return list;
}

ssize_t policy_explain(ssize_t result, int key, const char *label, uint32_t flag)
{
	const char *name;
	uint32_t bits;

	if (result != -EPERM)
		return result;
	bits = ncr_params_get_u32(kernel_key_info(key), NCR_ATTR_FLAGS);
	if (bits & flag)
		return result;
	name = *flag_names(flag);
	if (!(flag & USAGE_FLAGS))
		die(STATUS_REFUSED, "%s refused: '%s' is not %s, even for root; "
		    "only a key that was made with --%s is",
		    flag == NCR_KEY_WRAPPABLE ? "wrapping" : "export", label, name, name);
	die(STATUS_REFUSED, "'%s' may not %s, as its usage is %s; "
	    "use a key that was made with that --usage", label, name,
	    flag_list(bits & USAGE_FLAGS));
}

static const struct flag *find_usage(const char *word)
{
	for_each_row(flag, flags)
		if (flag->option == OPT_USAGE && !strcasecmp(flag->name, word))
			return flag;
	die(STATUS_USAGE,
	    "'%s' is no usage; choose from sign, verify, encrypt, decrypt, derive, wrap, "
	    "unwrap, encapsulate and decapsulate", word);
}

static uint32_t parse_usage(const char *list, bool is_pair)
{
	char *rest = xformat("%s", list), *word;
	uint32_t usage = 0;

	while ((word = strtok_r(rest, ", ", &rest))) {
		const struct flag *flag = find_usage(word);

		usage |= flag->bit | (is_pair ? flag->public_half : 0);
	}
	if (!usage)
		die(STATUS_USAGE, "--usage is empty; say what the key is for, such as sign");
	if (!option(OPT_WRAPPING) != !(usage & (NCR_KEY_WRAP | NCR_KEY_UNWRAP)))
		die(STATUS_USAGE, "--wrapping and the usages wrap and unwrap only go together");
	return usage;
}

void policy_set_flags(struct ncr_params *params, const struct key_type *type, uint32_t usage,
		      bool public_only)
{
	uint32_t bits = option(OPT_WRAPPING) ? NCR_KEY_WRAP | NCR_KEY_UNWRAP : usage;

	if (option(OPT_USAGE))
		bits = parse_usage(option(OPT_USAGE), type->is_pair);
	if (public_only && option(OPT_USAGE) && (bits & NCR_KEY_DERIVE))
		die(STATUS_USAGE, "a public key does not derive; give its file to 'derive --peer'");
	if (public_only)
		bits &= PUBLIC_USAGE;
	for_each_row(flag, flags)
		if (flag->option != OPT_USAGE && option(flag->option))
			bits |= flag->bit;
	ncr_params_set_u32(params, NCR_ATTR_FLAGS, bits);
}

/* Nobody else could read the key's file. */
static void set_tokens_owner(struct ncr_params *params)
{
	struct ncr_named named;

	if (ncr_named_describe(stores()[0], &named))
		return;
	if (option(OPT_GROUP) || (option(OPT_OWNER) && user_parse(option(OPT_OWNER)) != named.owner))
		die(STATUS_CONFLICT, "the keys in the token '%s' are for %s alone", named.label,
		    user_name(named.owner));
	ncr_params_set_u32(params, NCR_ATTR_OWNER, named.owner);
}

void policy_set_holder(struct ncr_params *params)
{
	set_tokens_owner(params);
	limits_set(params, NULL);
	if (option(OPT_WRAPPING))
		ncr_params_set_u32(params, NCR_ATTR_PURPOSE, NCR_PURPOSE_WRAPPING);
	if (option(OPT_TOKEN))
		ncr_params_set_u32(params, NCR_ATTR_GATE, NCR_GATE_TOKEN);
	if (option(OPT_OWNER))
		ncr_params_set_u32(params, NCR_ATTR_OWNER, user_parse(option(OPT_OWNER)));
	if (option(OPT_GROUP))
		ncr_params_set_u32(params, NCR_ATTR_GROUP, group_parse(option(OPT_GROUP)));
}
