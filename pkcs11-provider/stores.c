// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which key stores the process sees, as its effective uid changes. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"
#include "module.h"
#include "stores.h"

/* All under the module's lock. */

/* $NCR_STORE. It outlives C_Finalize(), because servers clear their workers' environment. */
static char override[PATH_MAX];
static bool override_read;

/* Every store opened so far. Objects found under an earlier uid still point at theirs. */
static struct ncr_store **opened;
static size_t opened_count;

static struct ncr_store *view[NCR_MAX_STORES];
static int view_count;
static uid_t view_uid;

/* Keeps the absolute path, since a daemon changes its directory. */
static CK_RV set_override(const char *path)
{
	struct ncr_store *store;
	bool fits;

	if (ncr_store_open(path, &store)) {
		log_message("NCR_STORE: %s", ncr_error());
		return CKR_FUNCTION_FAILED;
	}
	fits = snprintf(override, sizeof(override), "%s", ncr_store_path(store)) < PATH_MAX;
	ncr_store_close(store);
	if (fits)
		return CKR_OK;
	override[0] = '\0';
	log_message("NCR_STORE is too long to be a path; correct it or unset it");
	return CKR_FUNCTION_FAILED;
}

CK_RV stores_init(void)
{
	const char *path = override_read ? NULL : secure_getenv("NCR_STORE");
	CK_RV rv = path && *path ? set_override(path) : CKR_OK;

	override_read = !rv;
	return rv;
}

void stores_close(void)
{
	while (opened_count)
		ncr_store_close(opened[--opened_count]);
	free(opened);
	opened = NULL;
	view_count = 0;
}

static struct ncr_store *stores_intern(struct ncr_store *store)
{
	for (size_t i = 0; i < opened_count; i++) {
		if (strcmp(ncr_store_path(opened[i]), ncr_store_path(store)) == 0) {
			ncr_store_close(store);
			return opened[i];
		}
	}
	opened[opened_count++] = store;
	return store;
}

static int open_view(uid_t uid)
{
	struct ncr_store **grown;
	int count;

	view_count = 0;
	grown = realloc(opened, (opened_count + NCR_MAX_STORES) * sizeof(struct ncr_store *));
	if (!grown)
		return -ENOMEM;
	opened = grown;

	count = ncr_store_open_default(override[0] ? override : NULL, view);
	if (count < 0)
		return count;
	for (int i = 0; i < count; i++)
		view[i] = stores_intern(view[i]);
	view_uid = uid;
	view_count = count;
	return count;
}

int stores_get_locked(struct ncr_store *stores[NCR_MAX_STORES])
{
	uid_t uid = geteuid();
	int count = view_count && view_uid == uid ? view_count : open_view(uid);

	memcpy(stores, view, sizeof(view));
	return count;
}

int stores_get(const struct slot *slot, struct ncr_store *stores[NCR_MAX_STORES])
{
	int count;

	stores[0] = slot->store;
	if (slot->store)
		return 1;
	module_lock();
	count = stores_get_locked(stores);
	module_unlock();
	return count;
}
