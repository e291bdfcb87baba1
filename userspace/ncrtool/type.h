/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Key types, and their names on the command line. */
#ifndef NCRTOOL_TYPE_H
#define NCRTOOL_TYPE_H

#include <ncr/ncr.h>

struct key_type {
	const char *name;
	const char *aliases;	/* between spaces; in lower case, without punctuation */
	enum ncr_type id;
	enum ncr_type family;	/* the first type that has the same algorithms */
	uint32_t usage;		/* its natural operation flags */
	bool is_pair;
	uint32_t usual_bits;	/* zero if there is only one size */
};

/* Reads "aes:256" and the like. @bits is zero unless @text gives a size to choose. */
const struct key_type *type_parse(const char *text, uint32_t *bits);
/* Of a key, from its description. */
const struct key_type *type_of(const struct ncr_params *key);
/* All that the key could do in a file: for RSA and EC, more than is natural for a new key. */
uint32_t type_file_usage(const struct ncr_params *key);
/* The same for a key that says nothing of itself but its type. */
uint32_t type_bare_usage(const struct key_type *type);
/* As type_parse() reads it. */
const char *type_describe(const struct ncr_params *key);
/* Dies if --type is given, and the key that came from @source is of another. */
void type_expect(const struct ncr_params *key, const char *source);

/* Whether two names differ only in case and punctuation. */
bool same_name(const char *a, const char *b);

#endif /* NCRTOOL_TYPE_H */
