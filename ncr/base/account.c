// SPDX-License-Identifier: GPL-2.0-only
/* Per-user limits. */

#include <linux/cleanup.h>
#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "account.h"
#include "settings.h"

static DEFINE_HASHTABLE(accounts, 8);
static DEFINE_MUTEX(accounts_lock);

/* Each of a token's events walks the list of every user's watches. */
static const unsigned int max_watches = 4096;

static const unsigned int *const limits[NCR_RESOURCE_COUNT] = {
	[NCR_RESOURCE_KEYS] = &ncr_settings.max_keys,
	[NCR_RESOURCE_SESSIONS] = &ncr_settings.max_sessions,
	[NCR_RESOURCE_BUFFERED] = &ncr_settings.max_buffered,
	[NCR_RESOURCE_WATCHES] = &max_watches,
};

/*
 * Whoever makes a user namespace answers for all the uids in it, or a range of
 * subordinate uids would multiply each limit. Root's containers are exempt,
 * since their users would otherwise drain root's own account.
 */
kuid_t ncr_account_uid(const struct cred *cred)
{
	const struct user_namespace *ns;
	kuid_t uid = cred->euid;

	for (ns = cred->user_ns; ns->parent; ns = ns->parent) {
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	}
	return uid;
}

unsigned int ncr_account_bucket(const struct cred *cred)
{
	uid_t uid = __kuid_val(ncr_account_uid(cred));

	return uid ? 1 + uid % (NCR_ACCOUNT_BUCKETS - 1) : 0;
}

struct ncr_account *ncr_account_get(const struct cred *cred)
{
	kuid_t uid = ncr_account_uid(cred);
	struct ncr_account *account;

	guard(mutex)(&accounts_lock);

	hash_for_each_possible(accounts, account, node, __kuid_val(uid)) {
		if (uid_eq(account->uid, uid)) {
			kref_get(&account->ref);
			return account;
		}
	}

	/* Not charged: a cgroup that is being throttled would keep the lock from everyone. */
	account = kzalloc(sizeof(*account), GFP_KERNEL);
	if (!account)
		return NULL;
	kref_init(&account->ref);
	account->uid = uid;
	hash_add(accounts, &account->node, __kuid_val(uid));
	return account;
}

static void account_release(struct kref *ref)
{
	struct ncr_account *account = container_of(ref, struct ncr_account, ref);
	int i;

	lockdep_assert_held(&accounts_lock);
	for (i = 0; i < NCR_RESOURCE_COUNT; i++)
		WARN_ON_ONCE(atomic_long_read(&account->used[i]));
	hash_del(&account->node);
	kfree(account);
}

void ncr_account_put(struct ncr_account *account)
{
	guard(mutex)(&accounts_lock);
	kref_put(&account->ref, account_release);
}

static bool charge_up_to(struct ncr_account *account, enum ncr_resource resource, long amount,
			 long limit)
{
	long used = atomic_long_read(&account->used[resource]);

	do {
		if (amount > limit - used)
			return false;
	} while (!atomic_long_try_cmpxchg(&account->used[resource], &used, used + amount));
	return true;
}

bool ncr_account_charge(struct ncr_account *account, enum ncr_resource resource, long amount)
{
	return charge_up_to(account, resource, amount, READ_ONCE(*limits[resource]));
}

/* One more, from a quarter beyond the limit. A limit below 64 has no reserve. */
bool ncr_account_charge_reserve(struct ncr_account *account, enum ncr_resource resource)
{
	long limit = READ_ONCE(*limits[resource]);

	return charge_up_to(account, resource, 1, limit + round_down(limit, 64) / 4);
}

void ncr_account_refund(struct ncr_account *account, enum ncr_resource resource, long amount)
{
	atomic_long_sub(amount, &account->used[resource]);
}
