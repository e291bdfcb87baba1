/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line. Options may stand anywhere in it, and are never abbreviated. */
#ifndef NCRTOOL_OPTIONS_H
#define NCRTOOL_OPTIONS_H

#include "keyfile/bytes.h"

/* In the order in which --help shows them. */
enum option {
	OPT_TYPE,
	OPT_WITH,
	OPT_FROM,
	OPT_PEER,
	OPT_SUBJECT,
	OPT_SAN,
	OPT_DAYS,
	OPT_CA,
	OPT_REPLACE,
	OPT_PASSWORD_FILE,
	OPT_PUBLIC,
	OPT_CERTIFICATE,
	OPT_FORMAT,
	OPT_ALGORITHM,
	OPT_HASH,
	OPT_PREHASHED,
	OPT_SALT_LENGTH,
	OPT_IV,
	OPT_AAD,
	OPT_LABEL,
	OPT_SALT,
	OPT_INFO,
	OPT_USAGE,
	OPT_OWNER,
	OPT_GROUP,
	OPT_EXPORTABLE,
	OPT_WRAPPABLE,
	OPT_HASHABLE,
	OPT_WRAPPING,
	OPT_TOKEN,
	OPT_MASTER_FILE,
	OPT_FORCE,
	OPT_RETIRE,
	OPT_ID,
	OPT_WITH_ID,
	OPT_JSON,
	OPT_STORE,
	OPT_HELP,
	OPT_VERSION,
	OPT_COUNT,
	OPT_NONE = OPT_COUNT	/* never given */
};

#define OPT(name) (1ULL << OPT_##name)

enum format {
	FORMAT_PEM = 1 << 0,
	FORMAT_DER = 1 << 1,
	FORMAT_SSH = 1 << 2,
	FORMAT_RAW = 1 << 3,
	FORMAT_HEX = 1 << 4,
	FORMAT_BASE64 = 1 << 5,
};

/* Returns the first word that is not an option, or NULL. The others are the operands. */
const char *options_parse(int argc, char **argv);
/* Dies, blaming @who, if an option of @unwanted is given or one of @required is not. */
void options_check(const char *who, uint64_t unwanted, uint64_t required);
/* "--with KEY " and the like. */
const char *options_synopsis(uint64_t options);
void options_print_help(uint64_t options);

/* NULL if there are not so many. */
const char *operand(size_t index);

/* The option's value, "" if it takes none, or NULL. Repeated lists are joined by commas. */
const char *option(enum option which);
/* From hexadecimal or "text:...". Its data is NULL if the option is absent. */
struct bytes option_bytes(enum option which);
uint32_t option_number(enum option which, uint32_t min, uint32_t max, uint32_t fallback);
/* --format, which must be one of @allowed. */
enum format option_format(unsigned int allowed, enum format fallback);

/* Reads a decimal number, and nothing else. */
bool parse_number(const char *text, uint32_t *number);

#endif /* NCRTOOL_OPTIONS_H */
