// SPDX-License-Identifier: GPL-2.0-only
/* What happens when someone's token leaves. The gate is already closed to them. */

#include <linux/delay.h>
#include <linux/pagevec.h>

#include "age.h"
#include "cipher.h"
#include "folio.h"
#include "inode.h"
#include "sweep.h"
#include "wipe.h"

/* How long the keys wait for the holders of pages. Ageing goes on trying after that. */
#define PATIENCE	(HZ / 4)

static unsigned long close_file(struct inode *inode, void *last_try)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	unsigned long held;

	zia_cipher_close(cache);
	held = zia_sweep_file(inode, 0);
	if (!held || *(bool *)last_try)
		zia_cipher_free(cache);
	return held;
}

static void close_set(struct zia_set *set)
{
	bool last_try = false;
	unsigned long held = zia_visit_files(set, close_file, &last_try);
	unsigned long deadline = jiffies + PATIENCE;

	for (unsigned int tries = 0; held && !last_try; tries++) {
		if (tries)
			msleep(20);
		zia_drain_all_cpus();
		last_try = time_after(jiffies, deadline);
		held = zia_visit_files(set, close_file, &last_try);
	}
	zia_wipe_catch_up();
	if (!held)
		return;
	pr_notice("zia: %lu pinned pages stay plaintext until they are released\n", held);
	zia_age_soon(set);
}

/* A fault that passed the gate in time holds its page's lock until it has mapped the page. */
static void wait_for_faults(struct address_space *mapping)
{
	struct folio_batch batch;
	pgoff_t index = 0;

	folio_batch_init(&batch);
	while (filemap_get_folios(mapping, &index, ULONG_MAX, &batch)) {
		for (unsigned int i = 0; i < folio_batch_count(&batch); i++) {
			if (folio_test_uptodate(batch.folios[i]))
				folio_wait_locked(batch.folios[i]);
		}
		folio_batch_release(&batch);
		cond_resched();
	}
}

static unsigned long unmap_file(struct inode *inode, void *unused)
{
	if (mapping_mapped(inode->i_mapping)) {
		wait_for_faults(inode->i_mapping);
		unmap_mapping_range(inode->i_mapping, 0, 0, false);
	}
	return 0;
}

void zia_cache_secure(struct zia_set *set, bool closed)
{
	if (closed) {
		close_set(set);
		return;
	}
	/* Everyone is unmapped, and those who are still here fault their pages back in. */
	synchronize_rcu_expedited();	/* for ->map_pages */
	zia_visit_files(set, unmap_file, NULL);
}
