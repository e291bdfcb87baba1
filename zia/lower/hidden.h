/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_HIDDEN_H
#define _ZIA_HIDDEN_H

#include <linux/fs.h>

#include "base64.h"
#include "tree.h"

#define ZIA_HIDDEN_MAX_DATA	256
#define ZIA_ID_CHARS		ZIA_BASE64_UNBROKEN(ZIA_ID_SIZE)

/* A prefix, and then an id. */
struct zia_hidden_name {
	char text[sizeof(ZIA_GRANT_PREFIX) + ZIA_ID_CHARS];
};

void zia_hidden_name(struct zia_hidden_name *name, const char *prefix, const u8 id[ZIA_ID_SIZE]);

/* @dir is a lower directory, not locked. Callers that change it have write access to the mount. */
struct dentry *zia_hidden_lookup(struct super_block *sb, struct dentry *dir, const char *name);
ssize_t zia_hidden_read(struct super_block *sb, struct dentry *dir, const char *name, void *data,
			size_t room);
int zia_hidden_write(struct super_block *sb, struct dentry *dir, const char *name, const void *data,
		     size_t len);
int zia_hidden_remove(struct super_block *sb, struct dentry *dir, const char *name);
struct file *zia_hidden_create(struct super_block *sb, const char *name, umode_t mode);

#endif /* _ZIA_HIDDEN_H */
