/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_SET_H
#define _NCR_SET_H

#include <linux/mutex.h>
#include <linux/rbtree.h>
#include <linux/refcount.h>
#include <linux/workqueue.h>

#include "base/tfm.h"
#include "descriptor.h"

struct ncr_request;

/*
 * One holder's view of a set of KEKs, with the directory keys that it has used.
 * The holder has one reference, and each request to a token has one.
 */
struct ncr_set {
	refcount_t ref;
	struct ncr_descriptor *descriptor;
	const struct ncr_set_ops *ops;
	void *holder;
	struct work_struct securing;

	/* Under token_sets_lock. */
	struct list_head node;
	unsigned int securings;		/* runs of @securing that have not ended */
	bool released;			/* by its holder, so no more may start */

	/* For a local set: AES under the set key. */
	struct ncr_tfm_cache tfms;
	struct crypto_skcipher *wrapper;

	/* Reclaim may take this, so nothing under it enters a file system. */
	struct mutex lock;
	struct rb_root entries;
	struct list_head by_use;	/* the same entries, least recently used first */
	unsigned long entry_count;
	struct ncr_siv siv;
	struct ncr_entry *siv_entry;	/* whose key @siv has ready, if anyone's */
	struct list_head pool;		/* entries that are no directory's yet */
	unsigned int pool_count;
	bool pool_used;			/* since the last ncr_set_age() */
	struct ncr_fetch *refill;	/* the request that will fill @pool */
	int refill_error;		/* from the last one, until someone is told */
	unsigned long round_trips;
	bool exposed;			/* a key has arrived since it was last secured */

	/* Written under @lock, and read without it too. */
	bool closing;
	unsigned int changes;		/* counts the times that @changed was woken */
	wait_queue_head_t changed;
};

void ncr_set_put(struct ncr_set *set);
void ncr_sets_init(void);

/* Asks a token of @uid for a new set. Returns the descriptor's length. */
int ncr_set_make(kuid_t uid, const struct ncr_kek_ref *keks, unsigned int count,
		 u8 descriptor[NCR_SET_MAX_SIZE]);
long ncr_call_kek_set_create(struct ncr_request *req);

#endif /* _NCR_SET_H */
