/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source "files". Its module reads a whole file for each name, which a large roster feels. */
#ifndef NETAUTH_ETC_FILES_H
#define NETAUTH_ETC_FILES_H

#include "sources.h"

/* As source_ask(). */
const char *etc_files_ask(enum database database, const char *name);

#endif /* NETAUTH_ETC_FILES_H */
