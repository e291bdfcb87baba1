/* SPDX-License-Identifier: GPL-2.0-or-later */
/* OpenSSH's public key format. */
#ifndef NCRTOOL_SSH_H
#define NCRTOOL_SSH_H

#include <ncr/ncr.h>

/* A line for authorized_keys, with @label as its comment. */
const char *ssh_public_line(const struct ncr_params *key, const char *label);

#endif /* NCRTOOL_SSH_H */
