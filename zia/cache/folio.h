/* SPDX-License-Identifier: GPL-2.0-only */
/* Pages of plaintext. Each is one block. */
#ifndef _ZIA_FOLIO_H
#define _ZIA_FOLIO_H

#include <linux/pagemap.h>

#include "base/inode.h"
#include "staged.h"

/*
 * folio->private holds when the page was last used, with the low bit set. It is
 * free for zia_wipe_later() once that bit is clear. PG_checked says that the
 * block is no hole, so the lower file has room for it.
 */
#define ZIA_STAMPED	1UL

extern const struct address_space_operations zia_aops;

static inline struct zia_inode_cache *zia_folio_cache(const struct folio *folio)
{
	return &zia_inode(folio->mapping->host)->cache;
}

static inline void *zia_stamp(void)
{
	return (void *)(2 * jiffies | ZIA_STAMPED);
}

/* Needs only a reference, and so may race with the folio's removal. */
static inline void zia_folio_touch(struct folio *folio)
{
	void *old = READ_ONCE(folio->private), *now = zia_stamp();

	if (old != now && (unsigned long)old & ZIA_STAMPED)
		cmpxchg(&folio->private, old, now);
}

static inline bool zia_folio_is_idle(struct folio *folio, unsigned long idle)
{
	return time_after_eq(jiffies, ((unsigned long)READ_ONCE(folio->private) / 2) + idle);
}

/* These need the folio's lock. */

/* With the cipher held, once the folio holds its plaintext. */
void zia_folio_publish(struct folio *folio);
/* How many of its bytes are before the end of the data. */
unsigned int zia_folio_size(struct folio *folio);
/* With the cipher held, which this releases. Takes over @block. */
int zia_folio_stage(struct folio *folio, struct page *block, enum zia_origin origin);
/* Stages it if it is dirty, and takes it out of the cache unless someone else holds it. */
bool zia_folio_drop(struct folio *folio);

/* Puts an unlocked folio, and first drops it unless a mapping is using it. */
void zia_folio_put_and_drop(struct folio *folio);
/* Stages up to a batch of dirty folios from *@index on. Returns false if there was none. */
bool zia_stage_dirty(struct inode *inode, pgoff_t *index, pgoff_t last, long *budget);

#endif /* _ZIA_FOLIO_H */
