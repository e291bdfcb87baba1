/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The effective user's key, loaded into the kernel. A process keeps it for its next connection. */
#ifndef NETAUTH_IDENTITY_H
#define NETAUTH_IDENTITY_H

#include <ncr/store.h>
#include <sys/stat.h>

/* One thread has it at a time. */
struct identity {
	struct ncr *ncr;
	int key;

	/* What it was loaded for, and from. */
	uid_t uid;
	char *store;			/* $NCR_STORE, or an empty string */
	struct ncr_object *object;
	struct stat file;
};

int identity_load(struct identity **identity);
/* The one that was kept, unless the user, the store or the key's file has changed; or NULL. */
struct identity *identity_take(void);
/* Frees the one that was kept before. Both take NULL too. */
void identity_keep(struct identity *identity);
void identity_free(struct identity *identity);

#endif /* NETAUTH_IDENTITY_H */
