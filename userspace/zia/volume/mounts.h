/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The volumes that are mounted. */
#ifndef ZIA_MOUNTS_H
#define ZIA_MOUNTS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define MOUNT_TABLE "/proc/self/mountinfo"
/* Any other source is an absolute path. */
#define SCRATCH_SOURCE "scratch"

struct mounted {
	const char *lower;
	const char *path;
	dev_t device;
	const struct mounted *next;
};

/* Each volume once, however often it is bound elsewhere. */
const struct mounted *mounts_list(void);
/* statfs() cannot tell: see <linux/zia.h>. This never waits at a volume's root. */
bool path_is_in_volume(const char *path);
/* @id is as statx() gives it. */
bool mount_is_idmapped(uint64_t id);
/* Whether fstab puts a volume on @mountpoint, which is a real path. */
bool mountpoint_is_in_fstab(const char *mountpoint);

/* Opens a volume's root, which needs no token. -1 if the caller may not, or it is covered. */
int mounted_open(const struct mounted *volume);
/* What errno says after that. */
const char *mounted_error(void);

/* False, with errno set, if the mount of the directory @root does not take it. */
bool mount_tell_screen(int root, bool locked);
/* Tells each volume that the caller may tell. False, after a message, if one was missed. */
bool mounts_tell_screen(bool locked);

#endif /* ZIA_MOUNTS_H */
