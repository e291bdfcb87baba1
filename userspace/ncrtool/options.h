/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ncrtool's options. */
#ifndef NCRTOOL_OPTIONS_H
#define NCRTOOL_OPTIONS_H

#include "common/options.h"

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
	OPT_CONTEXT,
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
	OPT_SERVICE,
	OPT_CGROUP,
	OPT_RATE,
	OPT_LAST_DAY,
	OPT_AUDIT,
	OPT_NO_AUDIT,
	OPT_BARE,
	OPT_PIN_FILE,
	OPT_SO,
	OPT_MASTER_FILE,
	OPT_FORCE,
	OPT_RETIRE,
	OPT_UNDO,
	OPT_ID,
	OPT_WITH_ID,
	OPT_ALL,
	OPT_JSON,
	OPT_PROMETHEUS,
	OPT_IN,
	OPT_STORE,
	OPT_HELP,
	OPT_VERSION,
	OPT_COUNT,
	OPT_NONE = OPT_COUNT	/* never given */
};

enum format {
	FORMAT_PEM = 1 << 0,
	FORMAT_DER = 1 << 1,
	FORMAT_SSH = 1 << 2,
	FORMAT_RAW = 1 << 3,
	FORMAT_HEX = 1 << 4,
	FORMAT_BASE64 = 1 << 5,
};

extern const struct option_row ncrtool_options[OPT_COUNT];

/* --format, which must be one of @allowed. */
enum format option_format(unsigned int allowed, enum format fallback);
/* Prints @text, or with --json an object that has it as @key, beside the name @label. */
void output_result(const char *label, const char *key, const char *text);

#endif /* NCRTOOL_OPTIONS_H */
