/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables of subcommands. Each is beside its code, and ends in an empty row. */
#ifndef ZIA_COMMANDS_H
#define ZIA_COMMANDS_H

#include "common/command.h"
#include "options.h"

/* The domain and pairing */
extern const struct command pair_commands[];
extern const struct command domain_commands[];

/* Volumes */
extern const struct command init_commands[];
extern const struct command mount_commands[];
extern const struct command home_commands[];
extern const struct command scratch_commands[];
extern const struct command key_commands[];
extern const struct command rekey_commands[];
extern const struct command status_commands[];
extern const struct command lock_commands[];
extern const struct command events_commands[];
extern const struct command screen_commands[];

/* Repair */
extern const struct command backup_commands[];
extern const struct command fsck_commands[];
extern const struct command recover_commands[];

/* Attestation */
extern const struct command attest_commands[];

#endif /* ZIA_COMMANDS_H */
