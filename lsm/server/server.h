/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_SERVER_H
#define _NETAUTH_SERVER_H

#include "listener.h"

void netauth_server_start(struct netauth_listener *listener, struct socket *sock);

#endif /* _NETAUTH_SERVER_H */
