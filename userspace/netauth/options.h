/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef NETAUTH_OPTIONS_H
#define NETAUTH_OPTIONS_H

#include "common/options.h"

/* In the order in which --help shows them. */
enum option {
	OPT_HOST,
	OPT_KEY,
	OPT_WEAK,
	OPT_TOKEN,
	OPT_IDENTITY,
	OPT_PIN_FILE,
	OPT_ADDRESS,
	OPT_ENDPOINT,
	OPT_UNTIL,
	OPT_FOR,
	OPT_INTERFACE,
	OPT_PORT,
	OPT_PROGRAM,
	OPT_UDP,
	OPT_POLICY,
	OPT_USER,
	OPT_PER_CONNECTION,
	OPT_PER_USER,
	OPT_IDLE,
	OPT_PAM,
	OPT_LIMIT,
	OPT_BACKGROUND,
	OPT_NO_WATCH,
	OPT_BOOT,
	OPT_FORCE,
	OPT_CONFIG,
	OPT_JSON,
	OPT_HELP,
	OPT_VERSION,
	OPT_COUNT
};

extern const struct option_row option_rows[OPT_COUNT];

#endif /* NETAUTH_OPTIONS_H */
