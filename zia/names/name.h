/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_NAME_H
#define _ZIA_NAME_H

#include "base/inode.h"
#include "lower/hidden.h"

/* An encrypted name: as the lower directory has it, and as bytes. */
struct zia_name {
	char text[ZIA_LOWER_NAME_MAX + 1];
	size_t size;
	u8 sealed[NCR_SIV_SIZE + NAME_MAX + 1];
};

/* A decrypted one, with no terminator. Whoever holds it wipes it. */
struct zia_plain_name {
	struct qstr name;
	const struct zia_key *key;	/* the directory's key that opened it */
	char text[NAME_MAX + 1];
};

/* All are called with @dir locked and ready. */
int zia_name_encrypt(struct zia_name *name, const struct zia_key *key, const struct qstr *plain);
int zia_name_decrypt(struct zia_plain_name *plain, struct inode *dir, const char *text, size_t len);
void zia_name_wipe(struct zia_plain_name *plain);
struct dentry *zia_name_resolve(struct zia_name *name, struct inode *dir, const struct qstr *plain);

int zia_sidecar_write(struct inode *dir, const struct zia_name *name);
void zia_sidecar_of(struct zia_hidden_name *sidecar, struct dentry *lower);
void zia_sidecar_remove(struct inode *dir, const struct zia_hidden_name *sidecar);

#endif /* _ZIA_NAME_H */
