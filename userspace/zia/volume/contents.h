/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The blocks of lower files. */
#ifndef ZIA_LOWER_CONTENTS_H
#define ZIA_LOWER_CONTENTS_H

#include "node.h"

/* The name in the store of the redo file that would stand in for @node. */
const char *redo_name(const struct node *node);
/* Opens it, if there is one. -1 and ENOENT if not; any other failure is reported. */
int redo_open(int store, const struct node *node);
/* Whether the header is still as it was while a rekey copied the blocks back. */
bool redo_is_needed(const struct node *node);

#define REDO_IS_MISSING \
	"a rekey left its contents in a redo file that is not here; it may be garbled"

/*
 * Each writes to the empty file @out, keeping holes, and returns false, with errno set, if that
 * fails. A block that cannot be read, or is damaged, is reported, and becomes a hole.
 */
bool contents_decrypt(const struct node *node, int out);
bool contents_copy(const struct node *node, int out);

/* Whether a file with an unwritten header holds only zeros, or only the start of that header. */
bool contents_are_blank(const struct node *node);

#endif /* ZIA_LOWER_CONTENTS_H */
