// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>

#include "private.h"
#include "registry.h"

#define PREFIX NCR_REGISTRY_STORES "/"

void registry_add(const struct ncr_store *store)
{
	char link[sizeof(PREFIX) + HASH_TEXT_SIZE] = PREFIX;
	char path[PATH_MAX], *top;
	bool found;

	/* These are wherever the master key is. */
	if (!strncmp(store->path, NCR_STATE_DIR "/", strlen(NCR_STATE_DIR "/")))
		return;
	/* A named token is found through its store. */
	top = text_new("%.*s", (int)(store->parent_len ?: strlen(store->path)), store->path);
	found = top && realpath(top, path);
	free(top);
	if (!found)
		return;
	name_hash("store", (struct bytes){ path, strlen(path) }, link + strlen(PREFIX));
	(void)!symlink(path, link);
}
