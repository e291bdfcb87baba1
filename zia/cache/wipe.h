/* SPDX-License-Identifier: GPL-2.0-only */
/* Wiping a page of plaintext once nobody can read it any more. */
#ifndef _ZIA_WIPE_H
#define _ZIA_WIPE_H

#include <linux/mm_types.h>

/*
 * Takes over a reference to a folio that is in no cache and that others still
 * hold, and wipes it when they let go. Uses folio->private. Never sleeps.
 */
void zia_wipe_later(struct folio *folio);
/* Wipes those that are free now. */
void zia_wipe_catch_up(void);
unsigned long zia_wipe_backlog(void);
void zia_wipe_exit(void);

/* Calls zia_drain_this_cpu() on each. */
void zia_drain_all_cpus(void);

#endif /* _ZIA_WIPE_H */
