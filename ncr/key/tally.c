// SPDX-License-Identifier: GPL-2.0-only
/*
 * How often each stored key has been used. Every process unseals a struct ncr_key of its own, so
 * those with one value share a tally, which outlasts them once it has counted something.
 */

#include <crypto/blake2s.h>
#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/unaligned.h>

#include "access.h"
#include "base/account.h"
#include "base/compat.h"
#include "base/request.h"
#include "key.h"
#include "tally.h"

#define NAME_SIZE	16

struct ncr_tally {
	struct hlist_node node;		/* under tallies_lock */
	unsigned int holders;		/* likewise */
	unsigned int payer;		/* a place in @paid */
	u8 name[NAME_SIZE];

	atomic64_t uses;
	atomic64_t refusals;
	atomic64_t full_at;		/* when, in boot time, the rate allows a whole burst */
	/* Of the last use, or after a race of the last two. */
	time64_t time;
	kuid_t uid;
	pid_t pid;
};

static DEFINE_HASHTABLE(tallies, 12);
static DEFINE_SPINLOCK(tallies_lock);
static unsigned int paid[NCR_ACCOUNT_BUCKETS];	/* under tallies_lock */
static u8 name_key[BLAKE2S_KEY_SIZE] __ro_after_init;

/*
 * For the keys of a user who has NCR_MAX_COUNTED already. Dropping an old tally instead would let
 * an intruder erase the count of what he has done.
 */
static struct ncr_tally overflow;

void __init ncr_tally_init(void)
{
	get_random_bytes(name_key, sizeof(name_key));
}

void ncr_tally_exit(void)
{
	struct ncr_tally *tally;
	struct hlist_node *next;
	int bucket;

	hash_for_each_safe(tallies, bucket, next, tally, node)
		kfree(tally);
}

/* A secret's name depends on its owner, or importing a guess would tell whether it is right. */
static void tally_name(const struct ncr_key *key, u8 *name)
{
	struct ncr_bytes value = ncr_key_public_value(key);
	u8 digest[BLAKE2S_HASH_SIZE];
	kuid_t owner = INVALID_UID;

	if (key->class == NCR_CLASS_SECRET) {
		value = ncr_key_bytes(key, NCR_ATTR_SECRET);
		owner = key->policy.owner;
	}
	blake2s(name_key, sizeof(name_key), value.data, value.len, digest, sizeof(digest));
	blake2s(digest, sizeof(digest), (const u8 *)&owner, sizeof(owner), name, NAME_SIZE);
}

static struct ncr_tally *tally_find(const u8 *name)
{
	struct ncr_tally *tally;

	lockdep_assert_held(&tallies_lock);
	hash_for_each_possible(tallies, tally, node, get_unaligned_le32(name)) {
		if (!memcmp(tally->name, name, NAME_SIZE))
			return tally;
	}
	return NULL;
}

static struct ncr_tally *tally_add(struct ncr_tally **spare, const u8 *name)
{
	unsigned int payer = ncr_account_bucket(current_cred());
	struct ncr_tally *tally = *spare;

	lockdep_assert_held(&tallies_lock);
	if (paid[payer] == NCR_MAX_COUNTED)
		return &overflow;
	*spare = NULL;
	paid[payer]++;
	tally->payer = payer;
	memcpy(tally->name, name, NAME_SIZE);
	hash_add(tallies, &tally->node, get_unaligned_le32(name));
	return tally;
}

/* Without @create, the key is counted only if another with its value already is. */
int ncr_tally_attach(struct ncr_key *key, bool create)
{
	struct ncr_tally *tally, *spare = NULL;
	u8 name[NAME_SIZE];

	if (key->class == NCR_CLASS_PUBLIC || READ_ONCE(key->tally))
		return 0;
	if (create) {
		spare = kzalloc(sizeof(*spare), GFP_KERNEL);
		if (!spare)
			return -ENOMEM;
	}
	tally_name(key, name);

	spin_lock_bh(&tallies_lock);
	if (!key->tally) {
		tally = tally_find(name) ?: spare ? tally_add(&spare, name) : NULL;
		if (tally)
			tally->holders++;
		/* The key may be in use. Pairs with each READ_ONCE() of it. */
		smp_store_release(&key->tally, tally);
	}
	spin_unlock_bh(&tallies_lock);
	kfree(spare);
	return 0;
}

/* @key is new. */
void ncr_tally_share(struct ncr_key *key, const struct ncr_key *original)
{
	key->tally = READ_ONCE(original->tally);
	if (!key->tally)
		return;
	spin_lock_bh(&tallies_lock);
	key->tally->holders++;
	spin_unlock_bh(&tallies_lock);
}

void ncr_tally_put(struct ncr_tally *tally)
{
	if (!tally)
		return;
	spin_lock_bh(&tallies_lock);
	if (!--tally->holders && tally != &overflow && !atomic64_read(&tally->uses) &&
	    !atomic64_read(&tally->refusals)) {
		hash_del(&tally->node);
		paid[tally->payer]--;
		kfree(tally);
	}
	spin_unlock_bh(&tallies_lock);
}

/* A token bucket in one word, known as the generic cell rate algorithm. */
static int keep_to_rate(struct ncr_request *req, struct ncr_tally *tally,
			const struct ncr_key_limits *limits)
{
	u64 cost = DIV_ROUND_UP_ULL((u64)limits->period * NSEC_PER_SEC, limits->rate);
	s64 now = ktime_get_boottime_ns(), old = atomic64_read(&tally->full_at), new;

	if (tally == &overflow)
		return ncr_fail(req, -EDQUOT,
				"this user has too many keys to keep to this one's rate");
	do {
		new = max(old, now) + cost;
		if (new - now > cost * limits->rate)
			return ncr_fail(req, -EAGAIN, "the key is limited to %u uses in %u s",
					limits->rate, limits->period);
	} while (!atomic64_try_cmpxchg(&tally->full_at, &old, new));
	return 0;
}

/* Comes once in each operation, after ncr_access_key() and before any work with the key. */
int ncr_tally_use(struct ncr_request *req, const struct ncr_key *key, u32 use)
{
	struct ncr_tally *tally = READ_ONCE(key->tally);
	int err;

	if (!ncr_access_needs_secret(key, use))
		return 0;
	err = key->policy.limits.rate ? keep_to_rate(req, tally, &key->policy.limits) : 0;
	if (err) {
		ncr_tally_refusal(key);
		return err;
	}
	if (key->policy.flags & NCR_KEY_AUDITED)
		req->audited = key;
	if (tally) {
		atomic64_inc(&tally->uses);
		WRITE_ONCE(tally->time, ktime_get_real_seconds());
		WRITE_ONCE(tally->uid, current_euid());
		WRITE_ONCE(tally->pid, task_tgid_nr(current));
	}
	return 0;
}

void ncr_tally_refusal(const struct ncr_key *key)
{
	struct ncr_tally *tally = READ_ONCE(key->tally);

	if (tally)
		atomic64_inc(&tally->refusals);
}

void ncr_tally_renew_rate(const struct ncr_key *key)
{
	if (key->tally)
		atomic64_set(&key->tally->full_at, 0);
}

void ncr_tally_read(const struct ncr_key *key, struct ncr_key_usage *usage)
{
	struct ncr_tally *tally = READ_ONCE(key->tally);

	*usage = (struct ncr_key_usage){ .unattributed = atomic64_read(&overflow.uses) };
	if (!tally || tally == &overflow)
		return;
	usage->uses = atomic64_read(&tally->uses);
	usage->refusals = atomic64_read(&tally->refusals);
	usage->last_time = READ_ONCE(tally->time);
	usage->last_uid = from_kuid_munged(current_user_ns(), READ_ONCE(tally->uid));
	if (task_active_pid_ns(current) == &init_pid_ns)
		usage->last_pid = READ_ONCE(tally->pid);
}
