/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lock on the master keys. Its file says where they were loaded from, since this boot. */
#ifndef NCRTOOL_MASTERLOCK_H
#define NCRTOOL_MASTERLOCK_H

#include <stdbool.h>

/* Held until the process ends. The others need it. */
void masterlock_take(void);
/* @second may be NULL. */
void masterlock_set_sources(const char *first, const char *second);
/* Until sources have been set, the usual file is the only one. */
bool masterlock_is_source(const char *path);

#endif /* NCRTOOL_MASTERLOCK_H */
