/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opening a user's files with the recovery code, in place of a token. */
#ifndef ZIA_TOOL_RECOVERY_H
#define ZIA_TOOL_RECOVERY_H

#include <sys/types.h>

/* The escrow that is used unless --escrow names one, or NULL if this host has none. */
const char *recovery_escrow(void);
/* For --for. Dies if it cannot. */
void recovery_unlock(uid_t uid);

#endif /* ZIA_TOOL_RECOVERY_H */
