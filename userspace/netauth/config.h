/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The directory of the policy, the enrolled keys and the roster. */
#ifndef NETAUTH_CONFIG_H
#define NETAUTH_CONFIG_H

#include <sys/types.h>

#include "common/bytes.h"

#define SYSTEM_CONFIG "/etc/netauth"

/* Each program defines this: the directory, unless --config or the calls below choose another. */
const char *config_default(void);

/* Whether the user has a directory with a file "enrolled". */
bool config_is_personal(void);
/* From now on it is the user's own, if there is one. */
void config_prefer_personal(void);
/* From now on it is the user's own, which this makes, and locks. */
void config_change_personal(void);
void config_unlock_personal(void);

const char *config_dir(void);
const char *config_file(const char *name);
void config_make_dir(void);
/* Brings a file of netauth's own up to date. It reports a failure, and returns. */
void config_keep(const char *name, struct bytes data, mode_t mode);

#endif /* NETAUTH_CONFIG_H */
