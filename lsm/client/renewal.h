/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_RENEWAL_H
#define _NETAUTH_RENEWAL_H

#include "ticket.h"

int netauth_renewal_start(struct netauth_ns *ns, struct netauth_ticket *ticket);

#endif /* _NETAUTH_RENEWAL_H */
