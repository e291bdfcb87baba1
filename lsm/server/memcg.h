/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_MEMCG_H
#define _NETAUTH_MEMCG_H

#include <linux/net.h>

#ifdef CONFIG_MEMCG
int netauth_memcg_charge(struct socket *sock);
#else
static inline int netauth_memcg_charge(struct socket *sock)
{
	return 0;
}
#endif

#endif /* _NETAUTH_MEMCG_H */
