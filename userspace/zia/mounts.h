/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The volumes that are mounted. */
#ifndef ZIA_MOUNTS_H
#define ZIA_MOUNTS_H

#include <sys/types.h>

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
/* Opens its root, which needs no token. -1 if the caller may not, or something covers it. */
int mounted_open(const struct mounted *volume);

#endif /* ZIA_MOUNTS_H */
