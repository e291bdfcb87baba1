// SPDX-License-Identifier: GPL-2.0-only
/* Most calls on a host are named by no rule. Two bits tell those from the rest. */

#include <linux/bitmap.h>

#include "filter.h"

void netauth_filter_add_rule(struct netauth_filter *filters, const struct netauth_rule *rule)
{
	unsigned int ports = rule->last_port - rule->first_port + 1, right;
	unsigned long rights = rule->rights;

	for_each_set_bit(right, &rights, NETAUTH_FILTERED_RIGHTS) {
		if (ports > 1 && rule->match & NETAUTH_MATCH_USER)
			__set_bit(rule->uid % NETAUTH_FILTER_UIDS, filters[right].uids);
		else
			bitmap_set(filters[right].ports, rule->first_port, ports);
	}
}

void netauth_filter_add_service(struct netauth_filter *filters, u16 port)
{
	__set_bit(port, filters[NETAUTH_RIGHT_BIND_TCP].ports);
	__set_bit(port, filters[NETAUTH_RIGHT_ACCEPT].ports);
}
