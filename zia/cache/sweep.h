/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking plaintext out of the cache. None of this calls the lower file system. */
#ifndef _ZIA_SWEEP_H
#define _ZIA_SWEEP_H

#include <linux/fs.h>

struct zia_set;

typedef unsigned long zia_visit_fn(struct inode *inode, void *context);

/* Calls @visit, which may sleep, for each active file of the set, and sums the results. */
unsigned long zia_visit_files(struct zia_set *set, zia_visit_fn *visit, void *context);
/* Takes a file off its set's list, once nobody is visiting it. */
void zia_file_deactivate(struct inode *inode);

/*
 * Unmaps the file, and drops the pages that have been idle for @idle jiffies.
 * Returns how many of those someone still holds.
 */
unsigned long zia_sweep_file(struct inode *inode, unsigned long idle);

#endif /* _ZIA_SWEEP_H */
