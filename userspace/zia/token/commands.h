/* SPDX-License-Identifier: GPL-2.0-or-later */
/* zia-token's options and subcommands. */
#ifndef TOKEN_COMMANDS_H
#define TOKEN_COMMANDS_H

#include "common/options.h"

#define DAEMON_LOCK "lock"

/* In the order in which --help shows them. */
enum option {
	OPT_INTERFACE,
	OPT_PORT,
	OPT_FOR,
	OPT_PIN_FILE,
	OPT_NEW_PIN_FILE,
	OPT_PIN_COST,
	OPT_NO_PAIR,
	OPT_BACKGROUND,
	OPT_JSON,
	OPT_STATE,
	OPT_HELP,
	OPT_VERSION,
	OPT_COUNT
};

void cmd_change_pin(void);
void cmd_hosts(void);
void cmd_import(void);
void cmd_keks(void);
void cmd_lock(void);
void cmd_pair(void);
void cmd_request(void);
void cmd_run(void);
void cmd_setup(void);
void cmd_status(void);
void cmd_stop(void);
void cmd_unbind(void);
void cmd_unlock(void);

#endif /* TOKEN_COMMANDS_H */
