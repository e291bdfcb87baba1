// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/kernel.h"
#include "common/report.h"
#include "common/stores.h"
#include "lib/netauth/key.h"
#include "module.h"
#include "options.h"
#include "userkey.h"

struct key stored_key_public(const struct ncr_object *object)
{
	struct bytes public = attribute(ncr_object_info(object), NCR_ATTR_PUBLIC);
	struct key key;

	if (public.len != sizeof(key))
		die(STATUS_BAD_INPUT, "%s is not an Ed25519 key", ncr_object_path(object));
	memcpy(&key, public.data, sizeof(key));
	return key;
}

struct ncr_object *stored_key_new(const char *label, uint32_t purpose, uid_t owner)
{
	struct ncr_object *object = allocated(ncr_object_new(NCR_KIND_KEY));
	struct ncr_params *params = ncr_params_new();
	int key;

	ncr_params_set_u32(params, NCR_ATTR_TYPE, NCR_TYPE_ED25519);
	ncr_params_set_u32(params, NCR_ATTR_PURPOSE, purpose);
	ncr_params_set_u32(params, NCR_ATTR_FLAGS,
			   purpose == NCR_PURPOSE_GENERAL ? NCR_KEY_SIGN | NCR_KEY_AUDITED : 0);
	ncr_params_set_u32(params, NCR_ATTR_OWNER, owner);
	if (option(OPT_TOKEN))
		ncr_params_set_u32(params, NCR_ATTR_GATE, NCR_GATE_TOKEN);
	key = (int)must(ncr_key_generate(kernel(), params), "cannot make the key '%s'", label);
	ncr_params_free(params);
	must(ncr_object_set(object, NCR_FIELD_LABEL, label, strlen(label)) ?:
	     ncr_object_set_key(object, kernel(), key) ?: ncr_object_set_default_id(object),
	     "cannot seal the key '%s'", label);
	return object;
}

static struct key userkey_make(const struct user *user, bool replaces)
{
	const char *label = xformat(KEY_LABEL, user->uid);
	struct ncr_object *object = stored_key_new(label, NCR_PURPOSE_NETAUTH, user->uid);
	struct ncr_store *store = stores()[0];

	if (replaces) {
		int removed = ncr_store_remove_label(store, label, strlen(label));

		must(removed == -ENOENT ? 0 : removed, "cannot delete the revoked key '%s'", label);
	}
	must(ncr_store_add(store, &object, 1, NCR_STORE_EXCLUSIVE), "cannot store '%s'", label);
	return stored_key_public(object);
}

struct key userkey_provide(const struct user *user, const struct enrolled *enrolled)
{
	struct ncr_object *object;
	const struct user *known;
	int ret = key_find(user->uid, &object);
	struct key key;

	if (ret == -ENOKEY)
		return userkey_make(user, false);
	need(ret);
	key = stored_key_public(object);
	known = enrolled_user(enrolled, &key);
	if (known && known->revoked && !option(OPT_FORCE))
		return userkey_make(user, true);
	if (known && strcmp(known->name, user->name) != 0)
		die(STATUS_CONFLICT, "the key of uid %u was made for %s; run 'netauth revoke %s' "
		    "here and on its servers first", user->uid, known->name, known->name);
	if (option(OPT_TOKEN) && !ncr_params_get_u32(ncr_object_info(object), NCR_ATTR_GATE))
		die(STATUS_CONFLICT, "%s has a key that needs no token; run 'netauth revoke %s' "
		    "here and on its servers first", user->name, user->name);
	return key;
}
