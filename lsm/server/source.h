/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_SOURCE_H
#define _NETAUTH_SOURCE_H

#include "listener.h"
#include "socket/exchange.h"

/* An unfinished handshake's place among its host's. Under the namespace's lock, like the calls. */
struct netauth_slot {
	struct netauth_exchange *exchange;
	struct netauth_source *source;	/* NULL once it is given up */
	struct list_head link;
};

int netauth_slot_take(struct netauth_listener *listener, struct netauth_slot *slot,
		      const u8 *host_key);
void netauth_slot_give_up(struct netauth_listener *listener, struct netauth_slot *slot);
void netauth_slots_cancel(struct netauth_listener *listener);

#endif /* _NETAUTH_SOURCE_H */
