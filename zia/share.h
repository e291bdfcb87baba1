/* SPDX-License-Identifier: GPL-2.0-only */
/* A lower tree has one superblock, and so one cache, however often it is mounted. */
#ifndef _ZIA_SHARE_H
#define _ZIA_SHARE_H

struct fs_context;
struct path;
struct super_block;
struct zia_mount;

/* For sget_fc(): whether the two lower trees have anything in common. */
int zia_share_test(struct super_block *sb, struct fs_context *fc);
/* Lets @fc use a superblock that exists, if nothing conflicts, and takes over its keys. */
int zia_share_join(struct super_block *sb, struct fs_context *fc, const struct path *lower);

/* For every mount call, the first too: checks the pin, and keeps @lower's mount busy. */
int zia_source_add(struct super_block *sb, struct fs_context *fc, const struct path *lower);
void zia_sources_put(struct zia_mount *mount);

#endif /* _ZIA_SHARE_H */
