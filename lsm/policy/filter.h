/* SPDX-License-Identifier: GPL-2.0-only */
/* Most calls on a host are named by no rule. Two bits tell those from the rest. */
#ifndef _NETAUTH_FILTER_H
#define _NETAUTH_FILTER_H

#include <linux/bitops.h>
#include <linux/netauth.h>
#include <linux/uidgid.h>

/* The rights below this one concern ordinary sockets, and are allowed by default. */
#define NETAUTH_FILTERED_RIGHTS	NETAUTH_RIGHT_OTHER
#define NETAUTH_FILTER_UIDS	16384

/* For one right. Each rule and service has set the bits of its ports, or else that of its user. */
struct netauth_filter {
	DECLARE_BITMAP(ports, U16_MAX + 1);
	DECLARE_BITMAP(uids, NETAUTH_FILTER_UIDS);
};

/* Each takes a filter for every filtered right. */
void netauth_filter_add_rule(struct netauth_filter *filters, const struct netauth_rule *rule);
void netauth_filter_add_service(struct netauth_filter *filters, u16 port);

/* If this is true, the policy allows the request by default. If not, it may do either. */
static __always_inline bool netauth_filter_passes(const struct netauth_filter *filter, u16 port,
						  kuid_t uid)
{
	return !test_bit(port, filter->ports) &&
	       !test_bit(__kuid_val(uid) % NETAUTH_FILTER_UIDS, filter->uids);
}

#endif /* _NETAUTH_FILTER_H */
