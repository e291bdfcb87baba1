/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of zia fsck. */
#ifndef ZIA_FSCK_FSCK_H
#define ZIA_FSCK_FSCK_H

#include "zia/volume/findings.h"

#define NO_TAGS "it has files of format 1, whose contents cannot be checked; see 'zia upgrade'"

/* Reports @problem. With --repair it returns true, and the caller mends it and calls mended(). */
bool may_mend(const struct node *node, const char *entry, const char *problem);
/* If it is not @done, errno says why. */
void mended(bool done, const struct node *node, const char *entry, const char *problem,
	    const char *remedy);
/* Removes what a crash left of the type @type, such as S_IFLNK. @shown is its path from @node. */
void remove_leftover(const struct node *node, int dir, const char *name, const char *shown,
		     mode_t type);

/* Returns the number of objects. While @is_mounted, leftovers may be work in progress. */
uint64_t check_lower(struct node *root, bool is_mounted);

/* Before the walk; for each file with a header, saying if it has a redo file; and after it. */
void store_begin(const struct node *root);
bool store_note_file(const struct node *node);
/* Gives @node the descriptor of its redo file, if it has one. False if that does not open. */
bool store_follow_redo(struct node *node);
void store_note_set(const struct set *set);
void store_finish(const struct node *root, bool is_mounted, bool saw_everything);

/* Tries every object below the mounted directory @dir, and returns their number. */
uint64_t check_mounted(int dir);

#endif /* ZIA_FSCK_FSCK_H */
