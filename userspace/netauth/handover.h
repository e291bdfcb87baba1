/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What needs no module is left to the portable program. It loads the PKCS#11 module that its user
 * names, which must not run with the rights that a policy gives to this program.
 */
#ifndef NETAUTH_HANDOVER_H
#define NETAUTH_HANDOVER_H

#include <stdnoreturn.h>

void handover_init(char **argv);
/* Runs it with the same command line. */
noreturn void handover(void);

#endif /* NETAUTH_HANDOVER_H */
