// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device.h"
#include "identity.h"
#include "key.h"

/* No lock, so that fork() cannot leave one held. A thread that finds nothing loads its own. */
static struct identity *_Atomic kept;

static const char *named_store(void)
{
	return secure_getenv("NCR_STORE") ?: "";
}

void identity_free(struct identity *identity)
{
	if (!identity)
		return;
	ncr_close(identity->ncr);
	ncr_object_free(identity->object);
	free(identity->store);
	free(identity);
}

static int load_identity(struct identity *identity)
{
	int ret = key_find(identity->uid, &identity->object);

	/* A missing key is not the first thing to mend on a host that is not ready. */
	if (ret)
		return device_ready("connect") ?: ret;
	/* If the file has gone already, no later one will match these zeros. */
	stat(ncr_object_path(identity->object), &identity->file);
	ret = ncr_open(&identity->ncr) ?: ncr_object_load(identity->object, identity->ncr);
	identity->key = ret;
	return ret < 0 ? failure(-ret, "cannot load the netAuth key: %s", ncr_error()) : 0;
}

int identity_load(struct identity **identity)
{
	struct identity *new = calloc(1, sizeof(*new));
	int ret;

	if (new) {
		new->uid = geteuid();
		new->store = strdup(named_store());
	}
	ret = new && new->store ? load_identity(new) : failure(ENOMEM, "out of memory");
	if (ret)
		identity_free(new);
	*identity = ret ? NULL : new;
	return ret;
}

static bool is_current(const struct identity *identity)
{
	const struct stat *old = &identity->file;
	struct stat file;

	return identity->uid == geteuid() && !strcmp(identity->store, named_store()) &&
	       !stat(ncr_object_path(identity->object), &file) &&
	       file.st_dev == old->st_dev && file.st_ino == old->st_ino &&
	       !memcmp(&file.st_ctim, &old->st_ctim, sizeof(file.st_ctim));
}

struct identity *identity_take(void)
{
	struct identity *identity = atomic_exchange(&kept, NULL);

	if (!identity || is_current(identity))
		return identity;
	identity_free(identity);
	return NULL;
}

void identity_keep(struct identity *identity)
{
	identity_free(atomic_exchange(&kept, identity));
}

__attribute__((destructor)) static void unload(void)
{
	identity_keep(NULL);
}
