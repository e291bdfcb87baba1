/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a lower tree needs of its file system. The module's zia/backing.c asks the same. */
#ifndef ZIA_BACKING_H
#define ZIA_BACKING_H

/*
 * Each tries the empty directory @dir, and leaves it so. It returns what is wrong, or NULL.
 * A fault of another kind, such as a full disk, is left for the caller to meet.
 */
const char *backing_fault_for_copy(int dir);
const char *backing_fault_for_volume(int dir);

#endif /* ZIA_BACKING_H */
