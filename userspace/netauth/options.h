/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef NETAUTH_OPTIONS_H
#define NETAUTH_OPTIONS_H

#include "common/options.h"

/* In the order in which --help shows them. */
enum option {
	OPT_HOST,
	OPT_KEY,
	OPT_TOKEN,
	OPT_ADDRESS,
	OPT_ENDPOINT,
	OPT_INTERFACE,
	OPT_PORT,
	OPT_PROGRAM,
	OPT_UDP,
	OPT_POLICY,
	OPT_USER,
	OPT_PER_CONNECTION,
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

#endif /* NETAUTH_OPTIONS_H */
