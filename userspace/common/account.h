/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Users and groups. */
#ifndef COMMON_ACCOUNT_H
#define COMMON_ACCOUNT_H

#include <sys/types.h>

/* Each takes a name or a number. */
uid_t user_parse(const char *text);
gid_t group_parse(const char *text);
/* The number, if there is no name. */
const char *user_name(uid_t uid);
const char *group_name(gid_t gid);

#endif /* COMMON_ACCOUNT_H */
