/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The KEK sets of one lower tree, and the keys that open them. */
#ifndef ZIA_LOWER_SETS_H
#define ZIA_LOWER_SETS_H

#include "layout.h"

struct escrow;

struct set {
	struct set *next;
	uint8_t id[ZIA_SET_ID_SIZE];
	struct bytes descriptor;
	uint8_t version;	/* of the format */
	bool is_local;
	bool is_open;
	uint8_t key[KEY_SIZE];	/* if it is open */
};

/* Opens sets with the KEKs of an escrow, which may be NULL, and with @count local ones. */
void sets_use_keys(struct escrow *unlocked, struct kek *keks, size_t count);
bool sets_have_keys(void);

/* Reads the store of the tree at @root, if it has one. */
void sets_load(int root);
/* For a walk that starts below the root. */
void sets_load_store(int store);
/* Learns the set whose descriptor is in the header of the file @fd. */
void sets_learn_from(int fd);
/* If the store lacks it, this searches the headers of the whole tree, once. NULL if in vain. */
const struct set *set_find(const uint8_t tag[ZIA_TAG_SIZE]);

/* The descriptor in the store's file @name. Its data is NULL unless that is a good one. */
struct bytes descriptor_read(int store, const char *name);
/* False unless @name is that of a descriptor or of its copy. */
bool descriptor_tag(const char *name, uint8_t tag[ZIA_TAG_SIZE]);

#endif /* ZIA_LOWER_SETS_H */
