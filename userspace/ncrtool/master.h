/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The subcommands that look after the master key. */
#ifndef NCRTOOL_MASTER_H
#define NCRTOOL_MASTER_H

#include "common/command.h"

extern const struct command master_commands[];

#endif /* NCRTOOL_MASTER_H */
