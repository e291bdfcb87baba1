// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that change what is stored: chown, limit and delete. */
#include <errno.h>

#include "commands.h"
#include "common/account.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "policy.h"
#include "key-limits.h"
#include "save.h"

static struct ncr_params *parse_owner(const char *text, uint32_t flags)
{
	struct ncr_params *params = ncr_params_new();
	char *group = xformat("%s", text), *user = strsep(&group, ":");

	if (!*user && !group)
		die(STATUS_USAGE, "the owner is empty; write USER, USER:GROUP or :GROUP");
	if (*user)
		ncr_params_set_u32(params, NCR_ATTR_OWNER, user_parse(user));
	if (group && *group)
		ncr_params_set_u32(params, NCR_ATTR_GROUP, group_parse(group));
	if (group)
		ncr_params_set_u32(params, NCR_ATTR_FLAGS,
				   *group ? flags | NCR_KEY_GROUP : flags & ~NCR_KEY_GROUP);
	return params;
}

static void replace_key(const struct name *name, const struct entry *entry, int key)
{
	if (!entry->object)
		return;
	must(ncr_object_set_key(entry->object, kernel(), key), "cannot seal '%s'", name->label);
	must(ncr_store_update(entry->store, entry->object), "cannot store '%s'", name->label);
}

void cmd_chown(void)
{
	struct name name = name_find(operand(0), OPT_ID);
	int key = name_load(&name);
	uint32_t flags = ncr_params_get_u32(kernel_key_info(key), NCR_ATTR_FLAGS);

	key = (int)must(ncr_key_copy(kernel(), key, parse_owner(operand(1), flags)),
			"cannot change the owner of '%s'", name.label);
	replace_key(&name, &name.key, key);
	replace_key(&name, &name.public, key);
}

void cmd_limit(void)
{
	struct name name = name_find(operand(0), OPT_ID);
	struct ncr_params *params = ncr_params_new();
	int key = name_load(&name);
	const struct ncr_params *info = kernel_key_info(key);
	uint32_t flags = ncr_params_get_u32(info, NCR_ATTR_FLAGS);

	if (option(OPT_AUDIT))
		options_check("--audit", OPT(NO_AUDIT), 0);
	else if (!option(OPT_NO_AUDIT) && !option(OPT_SERVICE) && !option(OPT_CGROUP) &&
		 !option(OPT_RATE) && !option(OPT_LAST_DAY))
		die(STATUS_USAGE, "say what to change; see 'ncrtool limit --help'");
	if (option(OPT_AUDIT))
		flags |= NCR_KEY_AUDITED;
	if (option(OPT_NO_AUDIT))
		flags &= ~NCR_KEY_AUDITED;
	ncr_params_set_u32(params, NCR_ATTR_FLAGS, flags);
	limits_set(params, info);

	key = (int)must(ncr_key_copy(kernel(), key, params), "cannot change the limits of '%s'",
			name.label);
	replace_key(&name, &name.key, key);
	replace_key(&name, &name.public, key);
}

static void remove_entry(const struct name *name, const struct entry *entry)
{
	must(ncr_store_remove(entry->store, entry->object), "cannot delete '%s'", name->label);
}

/* It goes first, while the certificate still leads to it. */
static void remove_if_unlabelled(const struct name *name, const struct entry *entry)
{
	if (*name->label && entry->object && !object_field(entry->object, NCR_FIELD_LABEL).len)
		remove_entry(name, entry);
}

static bool has_other_cert(const struct name *name)
{
	return stores_find(NCR_KIND_CERT, name->label, bytes_of(NULL, 0)).count;
}

static bool is_data(const struct entry *entry)
{
	return entry->object && ncr_object_kind(entry->object) == NCR_KIND_DATA;
}

/* No list shows data, so it goes only when the name means nothing else. */
static bool spares_data(const struct name *name, const struct ncr_store *store)
{
	for_each_entry(entry, name->all)
		if (name->id.data && entry->store == store && is_data(entry))
			return true;
	return false;
}

/* A name is deleted from one store: the first that has it. */
void cmd_delete(void)
{
	struct name name = name_search(operand(0), OPT_ID);
	struct ncr_store *store = name.all.count ? name.all.at->store : NULL;

	if (!store || option(OPT_ID) || option(OPT_CERTIFICATE))
		name = name_find(name.label, OPT_ID);
	if (!option(OPT_CERTIFICATE)) {
		remove_if_unlabelled(&name, &name.key);
		remove_if_unlabelled(&name, &name.public);
	}

	if (option(OPT_CERTIFICATE)) {
		name_expect_cert(&name);
		remove_entry(&name, &name.cert);
	} else if (option(OPT_ID) || spares_data(&name, store)) {
		for_each_entry(entry, name.all)
			if (entry->object && entry->store == store && !is_data(entry))
				remove_entry(&name, entry);
	} else {
		must(ncr_store_remove_label(store, name.label, strlen(name.label)),
		     "cannot delete '%s'", name.label);
	}
	if (!has_other_cert(&name))
		remove_issuers(&name, 1);
}
