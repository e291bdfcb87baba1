// SPDX-License-Identifier: GPL-2.0-only
/* Sets of KEKs: who may use one, and securing it when they leave. */

#include <linux/slab.h>
#include <linux/wait.h>

#include "base/compat.h"
#include "cache.h"
#include "local.h"
#include "set.h"

static LIST_HEAD(token_sets);
static DEFINE_SPINLOCK(token_sets_lock);
static DECLARE_WAIT_QUEUE_HEAD(set_secured);

static int check_lease(const struct ncr_set *set, kuid_t uid)
{
	return ncr_token_access(uid, set->descriptor->keks, set->descriptor->count);
}

/* While a set is closing, even someone who has just arrived is kept out. */
static void secure_set(struct ncr_set *set)
{
	bool closed = check_lease(set, INVALID_UID);

	scoped_guard(mutex, &set->lock) {
		if (!set->exposed && closed)
			ncr_cache_clear(set);
		if (!set->exposed)
			return;
		WRITE_ONCE(set->closing, closed);
	}
	if (set->ops)
		set->ops->secure(set->holder, closed);
	if (!closed)
		return;

	scoped_guard(mutex, &set->lock) {
		ncr_cache_clear(set);
		set->exposed = false;
		WRITE_ONCE(set->closing, false);
	}
	wake_up_all(&ncr_token_changed);
}

static void secure_work(struct work_struct *work)
{
	struct ncr_set *set = container_of(work, struct ncr_set, securing);

	secure_set(set);
	spin_lock(&token_sets_lock);
	set->securings--;
	spin_unlock(&token_sets_lock);
	wake_up_all(&set_secured);
}

static bool is_affected(const struct ncr_set *set, const struct ncr_loss *loss)
{
	for (unsigned int i = 0; i < set->descriptor->count; i++) {
		if (ncr_loss_includes(loss, &set->descriptor->keks[i]))
			return true;
	}
	return false;
}

static bool is_secured(const struct ncr_loss *loss)
{
	const struct ncr_set *set;
	bool secured = true;

	spin_lock(&token_sets_lock);
	list_for_each_entry(set, &token_sets, node) {
		secured = !set->securings || !is_affected(set, loss);
		if (!secured)
			break;
	}
	spin_unlock(&token_sets_lock);
	return secured;
}

/*
 * Sets are secured side by side, so that one on a slow disk does not expose the
 * rest. Nor does it hold up a token that had none of its KEKs.
 */
static int secure_affected(struct notifier_block *block, unsigned long action, void *loss)
{
	struct ncr_set *set;

	spin_lock(&token_sets_lock);
	list_for_each_entry(set, &token_sets, node) {
		if (!set->released && is_affected(set, loss))
			set->securings += queue_work(system_dfl_wq, &set->securing);
	}
	spin_unlock(&token_sets_lock);
	wait_event(set_secured, is_secured(loss));
	return NOTIFY_OK;
}

static struct notifier_block on_loss = { .notifier_call = secure_affected };

/* The chain goes when the module does. */
void ncr_sets_init(void)
{
	blocking_notifier_chain_register(&ncr_token_losses, &on_loss);
}

static struct ncr_set *set_new(const void *descriptor, size_t len)
{
	struct ncr_set *set = kzalloc(sizeof(*set), GFP_KERNEL_ACCOUNT);
	int err;

	if (!set)
		return ERR_PTR(-ENOMEM);
	set->descriptor = kmemdup(descriptor, len, GFP_KERNEL_ACCOUNT);
	err = set->descriptor ? ncr_siv_init(&set->siv) : -ENOMEM;
	if (err) {
		kfree(set->descriptor);
		kfree(set);
		return ERR_PTR(err);
	}

	refcount_set(&set->ref, 1);
	mutex_init(&set->lock);
	INIT_LIST_HEAD(&set->node);
	INIT_LIST_HEAD(&set->by_use);
	INIT_LIST_HEAD(&set->pool);
	INIT_WORK(&set->securing, secure_work);
	init_waitqueue_head(&set->changed);
	return set;
}

void ncr_set_put(struct ncr_set *set)
{
	if (!refcount_dec_and_test(&set->ref))
		return;
	ncr_tfm_cache_clear(&set->tfms);
	ncr_siv_exit(&set->siv);
	kfree(set->descriptor);
	kfree(set);
}

struct ncr_set *ncr_set_open(const void *descriptor, size_t len, struct ncr_key *kek,
			     const struct ncr_set_ops *ops, void *holder)
{
	struct ncr_set *set;
	int err;

	err = ncr_descriptor_check(descriptor, len);
	if (err)
		return ERR_PTR(err);
	set = set_new(descriptor, len);
	if (IS_ERR(set))
		return set;
	set->ops = ops;
	set->holder = holder;

	if (!ncr_set_is_local(set)) {
		spin_lock(&token_sets_lock);
		list_add(&set->node, &token_sets);
		spin_unlock(&token_sets_lock);
		return set;
	}
	err = ncr_local_open(set, kek);
	if (err) {
		ncr_set_put(set);
		return ERR_PTR(err);
	}
	return set;
}
EXPORT_SYMBOL_GPL(ncr_set_open);

void ncr_set_close(struct ncr_set *set)
{
	spin_lock(&token_sets_lock);
	set->released = true;
	spin_unlock(&token_sets_lock);
	flush_work(&set->securing);

	scoped_guard(mutex, &set->lock)
		ncr_cache_clear(set);
	spin_lock(&token_sets_lock);
	list_del(&set->node);
	spin_unlock(&token_sets_lock);
	ncr_set_put(set);
}
EXPORT_SYMBOL_GPL(ncr_set_close);

bool ncr_set_is_local(const struct ncr_set *set)
{
	return set->descriptor->local;
}
EXPORT_SYMBOL_GPL(ncr_set_is_local);

int ncr_set_access(const struct ncr_set *set, kuid_t uid)
{
	if (ncr_set_is_local(set))
		return 0;
	return check_lease(set, uid) ?: (READ_ONCE(set->closing) ? -EAGAIN : 0);
}
EXPORT_SYMBOL_GPL(ncr_set_access);

struct wait_queue_head *ncr_set_waitqueue(void)
{
	return &ncr_token_changed;
}
EXPORT_SYMBOL_GPL(ncr_set_waitqueue);

void ncr_set_get_stats(struct ncr_set *set, struct ncr_set_stats *stats)
{
	guard(mutex)(&set->lock);
	stats->cached = set->entry_count + set->pool_count;
	stats->round_trips = set->round_trips;
	/* What is still being secured has not closed yet. */
	stats->open = set->exposed || !ncr_set_access(set, INVALID_UID);
}
EXPORT_SYMBOL_GPL(ncr_set_get_stats);
