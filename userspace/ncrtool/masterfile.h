/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file of master keys. Documentation/formats.md has its format. */
#ifndef NCRTOOL_MASTERFILE_H
#define NCRTOOL_MASTERFILE_H

#include <ncr/ncr.h>

#define MASTER_FILE "/var/lib/ncr/master.key"

struct masters {
	uint8_t keys[NCR_MAX_MASTER_KEYS][NCR_MASTER_KEY_SIZE];	/* the first one seals */
	size_t count;
	bool rotating;	/* stored keys may not have been resealed under the first */
	struct tpm_seal *seal;	/* NULL if the file is plain */
};

/* In hexadecimal, as the kernel names it. */
const char *master_id(const uint8_t key[NCR_MASTER_KEY_SIZE]);
bool masters_have(const struct masters *masters, const uint8_t key[NCR_MASTER_KEY_SIZE]);
/* Appends the keys of @more that are new. False if they do not all fit. */
bool masters_merge(struct masters *masters, const struct masters *more);

/* How the usual file rests, for doctor. */
const char *masterfile_describe(void);
/* NULL if there is no such file. Dies if others can read it, unless it is @trusted. */
struct masters *masterfile_read(const char *path, bool trusted);
/* Each is atomic and durable. The caller holds the lock on the master keys. */
void masterfile_create(const char *path, const struct masters *masters);
void masterfile_replace(const char *path, const struct masters *masters);

#endif /* NCRTOOL_MASTERFILE_H */
