// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <ncr/store.h>
#include <stdlib.h>

#include "common/kernel.h"
#include "common/report.h"
#include "host-key.h"

static struct ncr_store *open_store(void)
{
	const char *path = getenv("NCR_STORE");
	struct ncr_store *store;

	must(ncr_store_open(path && *path ? path : NCR_SYSTEM_STORE, &store),
	     "cannot open the key store");
	return store;
}

static int load_object(void *arg, struct ncr_object *object, const char *path, int error)
{
	int key = object ? ncr_object_load(object, kernel()) : error;

	(void)arg;
	(void)path;
	ncr_object_free(object);
	return key;
}

int host_key_load(void)
{
	struct ncr_store *store = open_store();
	int key = ncr_store_find(store, NCR_KIND_KEY, HOST_KEY_LABEL, strlen(HOST_KEY_LABEL), NULL,
				 0, load_object, NULL);

	ncr_store_close(store);
	return key ?: -ENOENT;
}

static int host_key_generate(void)
{
	struct ncr_object *object = ncr_object_new(NCR_KIND_KEY);
	struct ncr_params *params = ncr_params_new();
	struct ncr_store *store = open_store();
	int key;

	ncr_params_set_u32(params, NCR_ATTR_TYPE, NCR_TYPE_X25519);
	ncr_params_set_u32(params, NCR_ATTR_PURPOSE, NCR_PURPOSE_HOST);
	ncr_params_set_u32(params, NCR_ATTR_FLAGS, 0);
	key = must(ncr_key_generate(kernel(), params), "cannot make the host's key");
	must(ncr_object_set(object, NCR_FIELD_LABEL, HOST_KEY_LABEL, strlen(HOST_KEY_LABEL)) ?:
	     ncr_object_set_key(object, kernel(), key) ?: ncr_object_set_default_id(object) ?:
	     ncr_store_add(store, &object, 1, NCR_STORE_EXCLUSIVE), "cannot store the host's key");
	ncr_store_close(store);
	ncr_params_free(params);
	ncr_object_free(object);
	return key;
}

const uint8_t *host_key_public(void)
{
	int key = host_key_load();
	const struct ncr_params *info;

	if (key == -ENOENT)
		key = host_key_generate();
	info = kernel_key_info(must(key, "cannot load the key '%s'", HOST_KEY_LABEL));
	if (ncr_params_get_u32(info, NCR_ATTR_PURPOSE) != NCR_PURPOSE_HOST)
		die(STATUS_CONFLICT, "the stored key '%s' is not a host's key; remove it",
		    HOST_KEY_LABEL);
	return attribute(info, NCR_ATTR_PUBLIC).data;
}
