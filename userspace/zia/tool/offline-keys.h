/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys with which fsck and recover open a lower tree. */
#ifndef ZIA_TOOL_OFFLINE_KEYS_H
#define ZIA_TOOL_OFFLINE_KEYS_H

#include <stdbool.h>

#define OFFLINE_KEY_OPTIONS (OPT(ESCROW) | OPT(PASSWORD_FILE) | OPT(BACKUPS))

/* Takes the KEKs from --backups and --escrow. With neither and @needed, from this host's escrow. */
void offline_keys_take(bool needed);

#endif /* ZIA_TOOL_OFFLINE_KEYS_H */
