// SPDX-License-Identifier: GPL-2.0-only
/* Who may do what. Every load and every use of a key passes through caller_may(). */

#include <linux/capability.h>
#include <linux/cred.h>

#include "access.h"
#include "base/request.h"
#include "base/settings.h"
#include "key.h"
#include "limits.h"
#include "tally.h"

#define GENERAL		BIT(NCR_PURPOSE_GENERAL)
#define WRAPPING	BIT(NCR_PURPOSE_WRAPPING)

#define USE_IN_KERNEL	U32_MAX

/* A use is the flag that allows it. A new purpose allows nothing until it is listed here. */
static const struct use {
	u32 flag;
	u32 purposes;
	const char *refusal;
} uses[] = {
	{ NCR_KEY_SIGN,		GENERAL,		"may not sign" },
	{ NCR_KEY_VERIFY,	GENERAL,		"may not verify" },
	{ NCR_KEY_ENCRYPT,	GENERAL,		"may not encrypt" },
	{ NCR_KEY_DECRYPT,	GENERAL,		"may not decrypt" },
	{ NCR_KEY_DERIVE,	GENERAL,		"may not derive" },
	{ NCR_KEY_ENCAPSULATE,	GENERAL,		"may not encapsulate" },
	{ NCR_KEY_DECAPSULATE,	GENERAL,		"may not decapsulate" },
	{ NCR_KEY_HASHABLE,	GENERAL,		"is not hashable" },
	{ NCR_KEY_EXPORTABLE,	GENERAL,		"is not exportable" },
	{ NCR_KEY_WRAPPABLE,	GENERAL | WRAPPING,	"is not wrappable" },
	{ NCR_KEY_WRAP,		WRAPPING,		"may not wrap" },
	{ NCR_KEY_UNWRAP,	WRAPPING,		"may not unwrap" },
};

bool ncr_access_is_admin(void)
{
	return capable(CAP_SYS_ADMIN);
}

/* The administrator may hold any other key too, to list it or store it for its owner. */
bool ncr_access_admin_may_use(const struct ncr_policy *policy)
{
	return policy->gate == NCR_GATE_NONE && (BIT(policy->purpose) & (GENERAL | WRAPPING));
}

static bool caller_may(const struct ncr_policy *policy, u32 use)
{
	if (uid_eq(current_euid(), policy->owner))
		return true;
	if ((policy->flags & NCR_KEY_GROUP) && in_egroup_p(policy->group))
		return true;
	return (use == NCR_USE_HOLD || ncr_access_admin_may_use(policy)) && ncr_access_is_admin();
}

/* Anyone with a pair's public half could do the rest. */
bool ncr_access_needs_secret(const struct ncr_key *key, u32 use)
{
	return key->class == NCR_CLASS_SECRET ||
	       (key->class == NCR_CLASS_PRIVATE && !(use & NCR_KEY_PUBLIC_USES));
}

/* A cgroup says who may use a key, and so like the owner it does not bind the administrator. */
static int check_secret_use(struct ncr_request *req, struct ncr_key *key)
{
	const struct ncr_policy *policy = &key->policy;

	if (!ncr_limits_caller_is_inside(key) && !ncr_access_is_admin())
		return ncr_fail(req, -ESRCH, "the key is only for processes in the cgroup %.*s",
				(int)policy->cgroup.len, policy->cgroup.data);
	return ncr_limits_check_date(req, policy) ?:
	       (key->gate ? key->gate->ops->check(req, key) : 0);
}

static int check_use(struct ncr_request *req, struct ncr_key *key, u32 use)
{
	const struct ncr_policy *policy = &key->policy;
	const struct use *row;

	if (!caller_may(policy, use))
		return ncr_fail(req, -EACCES, "the key belongs to another user, uid %u",
				from_kuid_munged(current_user_ns(), policy->owner));
	if (use == NCR_USE_HOLD)
		return 0;

	for (row = uses; row < uses + ARRAY_SIZE(uses); row++) {
		if (row->flag != use)
			continue;
		if (!(policy->flags & use) || !(row->purposes & BIT(policy->purpose)))
			return ncr_fail(req, -EPERM, "the key %s", row->refusal);
		return ncr_access_needs_secret(key, use) ? check_secret_use(req, key) : 0;
	}
	WARN_ON_ONCE(1);
	return -EPERM;
}

/* @use is NCR_USE_HOLD or one flag. The flags bind the administrator like anyone else. */
int ncr_access_key(struct ncr_request *req, struct ncr_key *key, u32 use)
{
	int err = check_use(req, key, use);

	if (err)
		ncr_tally_refusal(key);
	return err;
}

/* Whether the kernel may put @key to @purpose for the caller. */
int ncr_access_purpose(const struct ncr_key *key, enum ncr_purpose purpose)
{
	if (!caller_may(&key->policy, USE_IN_KERNEL))
		return -EACCES;
	return key->policy.purpose == purpose ? 0 : -EPERM;
}

int ncr_access_admin(struct ncr_request *req, const char *action)
{
	if (!ncr_access_is_admin())
		return ncr_fail(req, -EPERM, "only the administrator may %s", action);
	return 0;
}

/*
 * For a secret key that has only @use, of encrypting and decrypting, where that would do both.
 * Any mode that encrypts with the caller's IV gives the keystream of CTR and GCM. CTR decrypts
 * by encrypting, which gives all that it takes to forge a GCM message.
 */
int ncr_access_one_way(struct ncr_request *req, u32 use)
{
	if (READ_ONCE(ncr_settings.one_way_ciphers))
		return 0;
	if (use == NCR_KEY_ENCRYPT)
		return ncr_fail(req, -EPERM,
				"a secret key that encrypts can always decrypt, so it needs both uses; see one_way_ciphers");
	return ncr_fail(req, -EPERM,
			"in this mode decrypting is encrypting, which the key may not do; see one_way_ciphers");
}

/* Whether keys of this type may be made and used. One that exists can always be stored. */
int ncr_access_type(struct ncr_request *req, const struct ncr_key_type *type)
{
	return type->legacy ? ncr_settings_check_legacy(req, type->name) : 0;
}

/* Likewise for a key of this size. */
int ncr_access_size(struct ncr_request *req, const struct ncr_key *key)
{
	if (key->bits < key->type->legacy_below && !READ_ONCE(ncr_settings.legacy))
		return ncr_fail(req, -ENOPROTOOPT,
				"%s with %u bits, or any fewer than %u, is a legacy algorithm, and those are off",
				key->type->name, key->bits, key->type->legacy_below);
	return 0;
}
