/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tunnel that netauth looks after. */
#ifndef NETAUTH_TUNNEL_H
#define NETAUTH_TUNNEL_H

#include "members/enrolled.h"

/*
 * Sets it up by the options, and by the operands from @first on, and writes @own. Prints the
 * command that enrols this host on another. It needs admin_lock().
 */
void tunnel_make(struct enrolled *own, size_t first);

#endif /* NETAUTH_TUNNEL_H */
