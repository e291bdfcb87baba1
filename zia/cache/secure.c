// SPDX-License-Identifier: GPL-2.0-only
/* What happens when someone's token leaves. The gate is already closed to them. */

#include <linux/delay.h>

#include "age.h"
#include "base/compat.h"
#include "base/inode.h"
#include "cache.h"
#include "cipher.h"
#include "folio.h"
#include "image.h"
#include "seal.h"
#include "sweep.h"
#include "wipe.h"

/* How long the keys wait for the holders of pages. Ageing goes on trying after that. */
#define HOLDER_TIMEOUT	(HZ / 4)

struct closing {
	bool spare_images;	/* they lose their plaintext, but keep their ciphers */
	bool last_try;
};

static unsigned long close_file(struct inode *inode, void *context)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	const struct closing *closing = context;
	unsigned long held;

	if (closing->spare_images && READ_ONCE(cache->is_image))
		return zia_sweep_file(inode, 0);
	zia_cipher_close(cache);
	held = zia_sweep_file(inode, 0);
	if (!held || closing->last_try)
		zia_cipher_free(cache);
	zia_seal_soon(inode);
	return held;
}

static void close_set(struct zia_set *set, bool spare_images)
{
	struct closing closing = { .spare_images = spare_images };
	unsigned long held = zia_visit_files(set, close_file, &closing);
	unsigned long deadline = jiffies + HOLDER_TIMEOUT;

	for (unsigned int tries = 0; held && !closing.last_try; tries++) {
		if (tries)
			msleep(20);
		zia_drain_all_cpus();
		closing.last_try = time_after(jiffies, deadline);
		held = zia_visit_files(set, close_file, &closing);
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

static unsigned long count_image(struct inode *inode, void *unused)
{
	return READ_ONCE(zia_inode(inode)->cache.is_image);
}

void zia_cache_secure(struct zia_set *set, bool closed)
{
	bool flush = !ncr_set_is_local(set->ncr) && zia_visit_files(set, count_image, NULL);

	if (!closed) {
		/* Everyone is unmapped, and those who are still here fault their pages back in. */
		synchronize_rcu_expedited();	/* for ->map_pages */
		zia_visit_files(set, unmap_file, NULL);
	} else if (flush) {
		close_set(set, true);
		ncr_set_age(set->ncr, true);
	}
	if (flush)
		zia_images_flush(set);
	if (closed)
		close_set(set, false);
}
