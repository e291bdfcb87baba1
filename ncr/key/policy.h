/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_POLICY_H
#define _NCR_POLICY_H

#include <linux/ncr.h>
#include <linux/uidgid.h>

#include "base/attrs.h"

struct ncr_key;
struct ncr_key_type;
struct ncr_request;

#define NCR_KEY_CRYPTS		(NCR_KEY_ENCRYPT | NCR_KEY_DECRYPT)
#define NCR_KEY_SIGNS		(NCR_KEY_SIGN | NCR_KEY_VERIFY)
#define NCR_KEY_WRAPS		(NCR_KEY_WRAP | NCR_KEY_UNWRAP)
#define NCR_KEY_ENCAPSULATES	(NCR_KEY_ENCAPSULATE | NCR_KEY_DECAPSULATE)
#define NCR_KEY_OPERATIONS	(NCR_KEY_CRYPTS | NCR_KEY_SIGNS | NCR_KEY_DERIVE | NCR_KEY_WRAPS | \
				 NCR_KEY_ENCAPSULATES)
#define NCR_KEY_PUBLIC_USES	(NCR_KEY_ENCRYPT | NCR_KEY_VERIFY | NCR_KEY_WRAP | \
				 NCR_KEY_ENCAPSULATE)
#define NCR_KEY_HISTORY		(NCR_KEY_EXTERNAL | NCR_KEY_WAS_EXPORTABLE | \
				 NCR_KEY_WAS_WRAPPABLE | NCR_KEY_UNTRUSTED)

/* What a key may do, and for whom. */
struct ncr_policy {
	u32 flags;
	enum ncr_purpose purpose;
	enum ncr_gate gate;
	kuid_t owner;
	kgid_t group;
	bool pss_only;
	struct ncr_rsa_pss pss;		/* zero unless @pss_only */
	struct ncr_key_limits limits;
	struct ncr_bytes cgroup;	/* a key owns its own; any other policy only borrows it */
};

void ncr_policy_init(struct ncr_policy *policy);
int ncr_policy_read(struct ncr_request *req, struct ncr_policy *policy,
		    const struct ncr_attrs *attrs, struct user_namespace *ns);
int ncr_policy_new(struct ncr_request *req, const struct ncr_key_type *type,
		   struct ncr_policy *policy);
int ncr_policy_narrow(struct ncr_request *req, const struct ncr_key_type *type,
		      struct ncr_policy *policy);
void ncr_policy_mark_external(struct ncr_policy *policy);
void ncr_policy_inherit_history(struct ncr_policy *policy, u32 parent_flags);
int ncr_policy_check(struct ncr_request *req, const struct ncr_key *key);

#endif /* _NCR_POLICY_H */
