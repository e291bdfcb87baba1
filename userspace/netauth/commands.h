/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef NETAUTH_COMMANDS_H
#define NETAUTH_COMMANDS_H

#include "common/command.h"

/* Those that the portable client has too. */
extern const struct command client_commands[];

void cmd_check(void);
void cmd_load(void);
void cmd_unload(void);
void cmd_watch(void);
void cmd_who_can(void);
void cmd_why(void);

void cmd_tunnel(void);
void cmd_enroll(void);
void cmd_revoke(void);
void cmd_status(void);
void cmd_verify_log(void);

void cmd_join(void);
void cmd_roster_init(void);
void cmd_roster_add(void);
void cmd_roster_update(void);
void cmd_roster_invite(void);
void cmd_roster_peers(void);

void cmd_serve(void);
void cmd_connect(void);
void cmd_proxy(void);

#endif /* NETAUTH_COMMANDS_H */
