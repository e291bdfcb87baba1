/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The authority's one file: its roster in the clear, and under a recovery code or a passphrase
 * its signing key and every epoch of every KEK. These functions die when they fail.
 */
#ifndef ZIA_ESCROW_H
#define ZIA_ESCROW_H

#include "roster.h"
#include "sealed-file.h"

#define ESCROW_FILE	"escrow"
#define ESCROW_MAX_KEYS	4096

enum escrow_secret {
	ESCROW_RECOVERY_CODE = 1,
	ESCROW_PASSPHRASE = 2,
};

struct escrow {
	const char *path;
	struct sealed_file file;
	struct roster roster;		/* not authenticated until escrow_unlock() */

	/* From escrow_unlock() on. */
	struct file_key key;
	uint8_t authority_seed[SEED_SIZE];
	size_t key_count;
	struct kek keys[ESCROW_MAX_KEYS];
};

/* @path is the file or the domain's folder. If it is NULL, that is domain_folder(). */
struct escrow *escrow_read(const char *path);
/* The secret is the first line of @secret_file. If that is NULL, it asks on the terminal. */
void escrow_unlock(struct escrow *escrow, const char *secret_file);
/* NULL if it is not there. */
const struct kek *escrow_find(const struct escrow *escrow, const struct kek_ref *ref);
/* Tries each KEK of @set that the escrow has. False if none opens it. */
bool escrow_open_set(const struct escrow *escrow, const struct kekset *set,
		     uint8_t set_key[KEY_SIZE]);

/* Each sets the secret for escrow_write(). The first makes a new code, and returns it. */
const char *escrow_set_code(struct escrow *escrow);
void escrow_set_passphrase(struct escrow *escrow, const char *passphrase);
/* The caller keeps other writers out. */
void escrow_write(const struct escrow *escrow);

#endif /* ZIA_ESCROW_H */
