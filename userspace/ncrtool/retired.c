// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "retired.h"
#include "stores.h"

static struct ncr_store *retired_store(void)
{
	static struct ncr_store *opened;

	if (!opened)
		must(ncr_store_open(RETIRED_STORE, &opened), "cannot open " RETIRED_STORE);
	return opened;
}

static int retired_import(const uint8_t key[NCR_MASTER_KEY_SIZE])
{
	struct ncr_params *params = ncr_params_new();
	int handle;

	ncr_params_set_u32(params, NCR_ATTR_TYPE, NCR_TYPE_GENERIC);
	ncr_params_set_u32(params, NCR_ATTR_FLAGS, NCR_KEY_EXPORTABLE);
	ncr_params_set(params, NCR_ATTR_SECRET, key, NCR_MASTER_KEY_SIZE);
	handle = ncr_key_import(kernel(), params);
	ncr_params_free(params);
	return (int)must(handle, "cannot seal an old master key");
}

void retired_keep(const uint8_t key[NCR_MASTER_KEY_SIZE])
{
	const char *id = master_id(key);
	struct ncr_object *object = object_new(NCR_KIND_KEY, id);
	/* An earlier copy may be under a master key that is gone. */
	int err = ncr_store_remove_label(retired_store(), id, strlen(id));

	if (err >= 0 || err == -ENOENT)
		err = ncr_object_set_key(object, kernel(), retired_import(key)) ?:
		      ncr_store_add(retired_store(), &object, 1, 0);
	must(err, "cannot set the old master keys aside, so they stay");
	ncr_object_free(object);
}

static int take_first(void *found, struct ncr_object *object, const char *path, int error)
{
	(void)path, (void)error;
	*(struct ncr_object **)found = object;
	return !!object;
}

static struct ncr_object *retired_find(const char *id)
{
	struct ncr_object *object = NULL;

	if (strlen(id) == 2UL * NCR_MASTER_ID_SIZE)
		ncr_store_find(retired_store(), NCR_KIND_KEY, id, strlen(id), NULL, 0, take_first,
			       &object);
	return object;
}

bool retired_has(const char *id)
{
	struct ncr_object *object = retired_find(id);
	bool found = object;

	ncr_object_free(object);
	return found;
}

struct masters *retired_take(const char *id)
{
	struct masters *masters = xalloc(sizeof(*masters));
	struct ncr_object *object = allocated(retired_find(id));
	int key = (int)must(ncr_object_load(object, kernel()), "cannot open the master key %s", id);
	struct ncr_params *params;
	struct bytes secret;

	must(ncr_key_export(kernel(), key, &params), "cannot open the master key %s", id);
	secret = attribute(params, NCR_ATTR_SECRET);
	if (secret.len == NCR_MASTER_KEY_SIZE)
		memcpy(masters->keys[masters->count++], secret.data, secret.len);
	ncr_params_free(params);
	if (!masters->count || strcmp(master_id(masters->keys[0]), id) != 0)
		die(STATUS_BAD_INPUT, "%s is not the master key %s", ncr_object_path(object), id);
	ncr_object_free(object);
	return masters;
}
