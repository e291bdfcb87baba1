// SPDX-License-Identifier: GPL-2.0-only
/*
 * Caps unfinished handshakes, by the host that they come from. The oldest gives
 * way, so stalled ones shut out neither another host nor their own.
 */

#include "policy/limits.h"
#include "source.h"

struct netauth_source {
	struct list_head link;
	u8 host_key[NETAUTH_KEY_SIZE];
	struct list_head slots;		/* oldest first, and never none */
	unsigned int count;
};

void netauth_slot_give_up(struct netauth_listener *listener, struct netauth_slot *slot)
{
	struct netauth_source *source = slot->source;

	lockdep_assert_held(&listener->endpoint.ns->lock);
	if (!source)
		return;
	slot->source = NULL;
	list_del(&slot->link);
	listener->handshakes--;
	if (--source->count)
		return;
	list_del(&source->link);
	kfree(source);
}

static void cancel_oldest(struct netauth_listener *listener, struct netauth_source *source)
{
	struct netauth_slot *slot = list_first_entry(&source->slots, struct netauth_slot, link);

	netauth_exchange_cancel(slot->exchange);
	netauth_slot_give_up(listener, slot);
}

static struct netauth_source *source_for(struct netauth_listener *listener, const u8 *host_key)
{
	struct netauth_source *source;

	list_for_each_entry(source, &listener->sources, link)
		if (!memcmp(source->host_key, host_key, NETAUTH_KEY_SIZE))
			return source;
	source = kzalloc(sizeof(*source), GFP_KERNEL);
	if (source) {
		memcpy(source->host_key, host_key, NETAUTH_KEY_SIZE);
		INIT_LIST_HEAD(&source->slots);
		list_add_tail(&source->link, &listener->sources);
	}
	return source;
}

static struct netauth_source *busiest_source(struct netauth_listener *listener)
{
	struct netauth_source *source, *most = NULL;

	list_for_each_entry(source, &listener->sources, link)
		if (!most || source->count > most->count)
			most = source;
	return most;
}

/* The caller starts the slot's exchange before it unlocks. */
int netauth_slot_take(struct netauth_listener *listener, struct netauth_slot *slot,
		      const u8 *host_key)
{
	struct netauth_source *source;

	lockdep_assert_held(&listener->endpoint.ns->lock);
	if (listener->handshakes >= NETAUTH_LISTENER_HANDSHAKES)
		cancel_oldest(listener, busiest_source(listener));
	source = source_for(listener, host_key);
	if (!source)
		return -ENOMEM;
	slot->source = source;
	list_add_tail(&slot->link, &source->slots);
	listener->handshakes++;
	if (++source->count > NETAUTH_HOST_HANDSHAKES)
		cancel_oldest(listener, source);
	return 0;
}

void netauth_slots_cancel(struct netauth_listener *listener)
{
	while (!list_empty(&listener->sources))
		cancel_oldest(listener,
			      list_first_entry(&listener->sources, struct netauth_source, link));
}
