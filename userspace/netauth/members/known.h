/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Everyone whom this host knows: its own file joined with its roster. Either can revoke. */
#ifndef NETAUTH_KNOWN_H
#define NETAUTH_KNOWN_H

#include "lines.h"
#include "roster.h"

/* @roster may be NULL. The result is for reading, and must not be written to the file. */
struct enrolled *known_from(const struct enrolled *own, const struct roster *roster);
/* From the configuration's directory. Bad lines are reported, and left out. */
struct enrolled *known_read(void);

#endif /* NETAUTH_KNOWN_H */
