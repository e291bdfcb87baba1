// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks and mends the store: the descriptors, and the redo files of a rekey. */
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "fsck.h"
#include "zia/volume/contents.h"

static int store = -1;
static struct listing listing;
static bool *is_claimed;	/* for each name: it is some header's redo file */

/* The sets that the tree uses, and those that the store has. */
static const struct set **sets;
static size_t set_count;

static const char *store_shown(const char *name)
{
	return xformat(ZIA_STORE "/%s", name);
}

void store_begin(const struct node *root)
{
	store = entry_open_directory(root->dir, ZIA_STORE);
	if (store >= 0)
		listing = entries_list(store);
	is_claimed = xalloc(listing.count * sizeof(*is_claimed));
}

bool store_note_file(const struct node *node)
{
	const char *name = redo_name(node);
	int fd;

	for (size_t i = 0; i < listing.count; i++) {
		if (strcmp(listing.names[i], name) != 0)
			continue;
		is_claimed[i] = true;
		fd = redo_open(store, node);
		if (fd < 0)
			return true;
		found(FINDING_NOTE, node, NULL,
		      "a rekey left its contents in %s, until it is next opened",
		      store_shown(name));
		close(fd);
		return true;
	}
	return false;
}

bool store_follow_redo(struct node *node)
{
	int redo = store < 0 || !entry_exists(store, redo_name(node)) ? node->fd :
									 redo_open(store, node);

	node->fd = redo;
	return redo >= 0;
}

void store_note_set(const struct set *set)
{
	for (size_t i = 0; i < set_count; i++)
		if (sets[i] == set)
			return;
	sets = allocated(reallocarray(sets, set_count + 1, sizeof(const struct set *)));
	sets[set_count++] = set;
}

static void check_descriptor(const struct node *root, const struct set *set, bool copy)
{
	const char *name = descriptor_name(set->id, copy), *problem;

	if (store >= 0 && descriptor_read(store, name).data)
		return;
	problem = store >= 0 && entry_exists(store, name) ? "this copy of a KEK set is damaged" :
							     "this copy of a KEK set is missing";
	if (!may_mend(root, store_shown(name), problem))
		return;
	if (store < 0)
		store = entry_make_store(root->fd);
	mended(store >= 0 && entry_write_descriptor(store, name, set->descriptor), root,
	       store_shown(name), problem, "it is written again");
}

void store_finish(const struct node *root, bool is_mounted, bool saw_everything)
{
	for (size_t i = 0; i < listing.count; i++) {
		const char *name = listing.names[i];
		uint8_t tag[ZIA_TAG_SIZE];

		if (descriptor_tag(name, tag) && set_find(tag))
			store_note_set(set_find(tag));
		else if (descriptor_tag(name, tag))
			found(FINDING_NOTE, root, store_shown(name),
			      "it is damaged, and has no good copy");
		else if (after_prefix(name, ZIA_LINK_PREFIX))
			found(FINDING_NOTE, root, store_shown(name),
			      "it keeps a symlink's hard links together, until its rekey ends");
		else if (strcmp(name, ZIA_STORE_TEMPORARY) != 0 &&
			 !after_prefix(name, ZIA_REDO_PREFIX))
			found(FINDING_NOTE, root, store_shown(name), "it is no part of the volume");
		else if (is_mounted || is_claimed[i])
			continue;
		else if (saw_everything || !strcmp(name, ZIA_STORE_TEMPORARY))
			remove_leftover(root, store, name, store_shown(name), S_IFREG);
		else
			found(FINDING_NOTE, root, store_shown(name),
			      "it stays until every header has been checked with keys");
	}
	for (size_t i = 0; i < set_count; i++) {
		check_descriptor(root, sets[i], false);
		check_descriptor(root, sets[i], true);
	}
}
