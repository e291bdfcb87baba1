/* SPDX-License-Identifier: GPL-2.0-or-later */
/* zia's options. */
#ifndef ZIA_OPTIONS_H
#define ZIA_OPTIONS_H

#include <sys/types.h>

#include "common/options.h"

/* In the order in which --help shows them. */
enum option {
	/* Volumes */
	OPT_KEK,
	OPT_KEY,
	OPT_BACKUP,
	OPT_NO_BACKUP,
	OPT_OPTIONS,
	OPT_SIZE,
	OPT_OWNER,
	OPT_CONTENTS,
	OPT_REPAIR,
	OPT_ESCROW,
	OPT_BACKUPS,
	OPT_EXEC,
	OPT_ON,
	OPT_RECOVERY,
	OPT_FOR,

	/* The domain and pairing */
	OPT_FIDO2,
	OPT_BLUETOOTH,
	OPT_NEAR,
	OPT_NAME,
	OPT_REPLACES,
	OPT_KEEP_KEKS,
	OPT_DAYS,
	OPT_MEMBERS,
	OPT_TRUSTED,
	OPT_PASSPHRASE,
	OPT_NEW_PASSWORD_FILE,
	OPT_DOMAIN,

	/* Attestation */
	OPT_HOST,
	OPT_REPLACE,

	/* Many commands */
	OPT_USER,
	OPT_PASSWORD_FILE,
	OPT_PIN_FILE,
	OPT_STORE,
	OPT_JSON,
	OPT_HELP,
	OPT_VERSION,
	OPT_COUNT
};

_Static_assert(OPT_COUNT <= MAX_OPTIONS, "a set of options is a 64-bit mask");

extern const struct option_row zia_options[OPT_COUNT];

/* --user, or else the user @fallback, or if that is NULL the caller. */
uid_t option_user(const char *fallback);

#endif /* ZIA_OPTIONS_H */
