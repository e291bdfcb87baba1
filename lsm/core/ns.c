// SPDX-License-Identifier: GPL-2.0-only
/* A network namespace's clock. */

#include <linux/ratelimit.h>

#include "ns.h"
#include "policy/limits.h"

unsigned int netauth_ns_id __ro_after_init;
struct workqueue_struct *netauth_wq, *netauth_user_wq;

/* Each sweep looks at everything, so they keep some distance. */
void netauth_ns_sweep_by(struct netauth_ns *ns, unsigned long when)
{
	unsigned long now = jiffies;

	lockdep_assert_held(&ns->lock);
	if (time_before(when, now + NETAUTH_SWEEP_GAP))
		when = now + NETAUTH_SWEEP_GAP;
	if (delayed_work_pending(&ns->sweep) && time_before_eq(ns->sweep_at, when))
		return;
	ns->sweep_at = when;
	/* A timer may be late by an eighth of its delay, so come early and look again. */
	mod_delayed_work(netauth_wq, &ns->sweep, when - now - (when - now) / 8);
}
