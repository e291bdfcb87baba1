/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file that describes a named token. Documentation/key-store.md has its format. */
#ifndef LIB_STORE_NAMED_FILE_H
#define LIB_STORE_NAMED_FILE_H

#include <ncr/named.h>

#include "private.h"

#define NAMED_FILE ".token"

/* Every number is little-endian. */
struct named_pin {
	uint32_t rounds;		/* zero if there is no PIN */
	uint8_t salt[16];
	uint8_t hash[HASH_SIZE];
};

struct named_file {
	char magic[8];
	uint32_t version;
	char label[NCR_MAX_TOKEN_LABEL];	/* padded with zeros */
	struct named_pin pins[2];
	uint32_t checksum;
};

int named_file_decode(struct named_file *file, struct bytes data, const char *path);
int named_file_read(const struct view *view, struct named_file *file);
/* Makes it in @dir, complete and on the disk. */
int named_file_write(const struct view *view, int dir, struct named_file *file);

int named_label_set(struct named_file *file, const char *label);
int named_pin_set(struct named_pin *stored, const void *pin, size_t len);
int named_pin_check(const struct named_pin *stored, const void *pin, size_t len);

#endif /* LIB_STORE_NAMED_FILE_H */
