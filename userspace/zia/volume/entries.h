/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads and writes the entries of a lower directory. No symlink is followed, and nothing but a
 * regular file is opened for its contents. A failure leaves errno set.
 */
#ifndef ZIA_LOWER_ENTRIES_H
#define ZIA_LOWER_ENTRIES_H

#include "layout.h"

/* A walk keeps a descriptor and a stack frame for each level. */
#define MAX_DEPTH 4096

struct listing {
	const char **names;	/* sorted, without "." and ".."; NULL after a failure */
	size_t count;
};

#define for_each_name(name, listing) \
	for (const char **name = (listing).names; name && *name; name++)

struct listing entries_list(int dir);
bool entry_exists(int dir, const char *name);
int entry_open_directory(int dir, const char *name);
/* For reading. EINVAL: it is no regular file. */
int entry_open_file(int dir, const char *name);
const char *entry_read_link(int dir, const char *name);

/* Each replaces what is there, atomically and durably. */
bool entry_write_keyfile(int dir, struct bytes keyfile);
bool entry_write_descriptor(int store, const char *name, struct bytes descriptor);
/* Makes the store if it is missing, and opens it. */
int entry_make_store(int root);

#endif /* ZIA_LOWER_ENTRIES_H */
