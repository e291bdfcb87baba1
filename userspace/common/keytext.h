/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Secret keys as text that can be printed or typed: master keys, and a local key's backup. */
#ifndef COMMON_KEYTEXT_H
#define COMMON_KEYTEXT_H

#include "bytes.h"

#define KEYTEXT_KEY_SIZE 32

/* "MAGIC 1", a line "key HEX" for each key, perhaps the flag, and then "check HEX". */
struct keytext_format {
	const char *magic;
	const char *salt;	/* hashed before the keys */
	const char *flag;	/* may be NULL */
	size_t max_keys;
};

struct keytext {
	uint8_t *keys;		/* one after another */
	size_t count;
	bool has_flag;
};

enum keytext_fault {
	KEYTEXT_GOOD,
	KEYTEXT_FOREIGN,
	KEYTEXT_TOO_NEW,
	KEYTEXT_DAMAGED,
};

/* Cuts up @text. The keys are from xalloc(). */
enum keytext_fault keytext_parse(struct keytext *parsed, const struct keytext_format *format,
				 char *text);
struct bytes keytext_print(const struct keytext_format *format, struct bytes keys, bool has_flag);

#endif /* COMMON_KEYTEXT_H */
