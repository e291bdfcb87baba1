/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_WORKER_H
#define _NETAUTH_WORKER_H

#include "listener.h"

int netauth_pre_accept(struct netauth_listener *listener, bool nonblocking,
		       struct netauth_accept __user *arg);

#endif /* _NETAUTH_WORKER_H */
