/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_ACCOUNT_H
#define _NCR_ACCOUNT_H

#include <linux/atomic.h>
#include <linux/kref.h>
#include <linux/list.h>
#include <linux/uidgid.h>

struct cred;

enum ncr_resource {
	NCR_RESOURCE_KEYS,
	NCR_RESOURCE_SESSIONS,
	NCR_RESOURCE_BUFFERED,
	NCR_RESOURCE_WATCHES,
	NCR_RESOURCE_COUNT
};

/* What one user holds. It lives as long as any file that the user opened. */
struct ncr_account {
	struct hlist_node node;		/* under accounts_lock */
	struct kref ref;
	kuid_t uid;
	atomic_long_t used[NCR_RESOURCE_COUNT];
};

/* For what must outlast a user's files. Root shares its bucket with nobody. */
#define NCR_ACCOUNT_BUCKETS	128

kuid_t ncr_account_uid(const struct cred *cred);
unsigned int ncr_account_bucket(const struct cred *cred);
struct ncr_account *ncr_account_get(const struct cred *cred);
void ncr_account_put(struct ncr_account *account);
bool __must_check ncr_account_charge(struct ncr_account *account, enum ncr_resource resource,
				     long amount);
bool __must_check ncr_account_charge_reserve(struct ncr_account *account,
					     enum ncr_resource resource);
void ncr_account_refund(struct ncr_account *account, enum ncr_resource resource, long amount);

#endif /* _NCR_ACCOUNT_H */
