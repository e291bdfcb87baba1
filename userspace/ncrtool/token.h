/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The subcommands that look after named tokens. */
#ifndef NCRTOOL_TOKEN_H
#define NCRTOOL_TOKEN_H

#include <ncr/named.h>

#include "common/command.h"

extern const struct command token_commands[];

/* A token called @label, for --owner or else for @uid. Dies if the name is taken. */
struct ncr_named token_plan(const char *label, uid_t uid);

#endif /* NCRTOOL_TOKEN_H */
