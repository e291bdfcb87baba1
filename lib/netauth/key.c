// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "key.h"

struct search {
	uid_t uid;
	struct ncr_object *found;
};

static int key_visit(void *arg, struct ncr_object *object, const char *path, int error)
{
	struct search *search = arg;
	const struct ncr_params *info;

	(void)path;
	if (!object)
		return error;
	info = ncr_object_info(object);
	if (ncr_params_get_u32(info, NCR_ATTR_PURPOSE) != NCR_PURPOSE_NETAUTH ||
	    ncr_params_get_u32(info, NCR_ATTR_OWNER) != search->uid) {
		ncr_object_free(object);
		return 0;
	}
	search->found = object;
	return 1;
}

int key_find(uid_t uid, struct ncr_object **object)
{
	struct ncr_store *stores[NCR_MAX_STORES];
	const char *override = secure_getenv("NCR_STORE");
	int count = ncr_store_open_default(override && *override ? override : NULL, stores);
	int ret = count < 0 ? count : 0;
	struct search search = { .uid = uid };
	char label[sizeof(KEY_LABEL) + 10];

	snprintf(label, sizeof(label), KEY_LABEL, uid);
	for (int i = 0; i < count; i++) {
		ret = ret ?: ncr_store_find(stores[i], NCR_KIND_KEY, label, strlen(label), NULL, 0,
					    key_visit, &search);
		ncr_store_close(stores[i]);
	}
	*object = search.found;
	if (ret < 0)
		return failure(-ret, "cannot read the key '%s': %s", label, ncr_error());
	if (!ret && !uid)
		return failure(ENOKEY, "root has no netAuth key; connect as an enrolled user");
	return ret ? 0 : failure(ENOKEY, "user %u has no netAuth key; 'netauth enroll' makes one",
				 uid);
}
