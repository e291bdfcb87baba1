// SPDX-License-Identifier: GPL-2.0-only
/* Which policies a key can be given, and by whom. */

#include <linux/cred.h>

#include "access.h"
#include "base/hash.h"
#include "base/request.h"
#include "base/settings.h"
#include "key.h"
#include "limits.h"
#include "policy.h"

#define KNOWN_FLAGS	(NCR_KEY_OPERATIONS | NCR_KEY_EXPORTABLE | NCR_KEY_WRAPPABLE | \
			 NCR_KEY_HASHABLE | NCR_KEY_GROUP | NCR_KEY_AUDITED | NCR_KEY_HISTORY)

/* The smallest block of any hash: HMAC hashes a key only if it is longer. */
#define HMAC_UNHASHED_BITS	512

/* The purposes of keys that only the kernel uses. */
static const struct {
	enum ncr_type type;
	const char *rule;
} kernel_purposes[] = {
	[NCR_PURPOSE_HOST]	= { NCR_TYPE_X25519, "a host key is a private X25519 key" },
	[NCR_PURPOSE_DIRECTORY]	= { NCR_TYPE_AES, "a directory key is an AES-256 key" },
	[NCR_PURPOSE_NETAUTH]	= { NCR_TYPE_ED25519, "a netauth key is a private Ed25519 key" },
};

void ncr_policy_init(struct ncr_policy *policy)
{
	*policy = (struct ncr_policy){ .owner = current_euid(), .group = current_egid() };
}

static int read_pss(struct ncr_request *req, struct ncr_policy *policy,
		    const struct ncr_attrs *attrs)
{
	struct ncr_rsa_pss *pss = &policy->pss;

	if (!(attrs->present & ATTR(RSA_PSS)))
		return 0;
	policy->pss_only = true;
	nla_memcpy(pss, attrs->tb[NCR_ATTR_RSA_PSS], sizeof(*pss));
	if (mem_is_zero(pss, sizeof(*pss)) ||
	    (ncr_hash_is_known(pss->hash) && ncr_hash_is_known(pss->mgf_hash)))
		return 0;
	return ncr_fail(req, -ENOPKG, "a hash in the RSA-PSS key's limits is unknown");
}

/* Overwrites what @attrs name, taking ids as @ns numbers them. Checks no permission. */
int ncr_policy_read(struct ncr_request *req, struct ncr_policy *policy,
		    const struct ncr_attrs *attrs, struct user_namespace *ns)
{
	u32 flags = ncr_attr_u32(attrs, NCR_ATTR_FLAGS, policy->flags);
	u32 purpose = ncr_attr_u32(attrs, NCR_ATTR_PURPOSE, policy->purpose);
	u32 gate = ncr_attr_u32(attrs, NCR_ATTR_GATE, policy->gate);

	if (flags & ~KNOWN_FLAGS)
		return ncr_fail(req, -EOPNOTSUPP, "key flags %#x are unknown",
				flags & ~KNOWN_FLAGS);
	if (purpose > NCR_PURPOSE_NETAUTH)
		return ncr_fail(req, -EOPNOTSUPP, "this module has no keys of purpose %u", purpose);
	if (gate > NCR_GATE_TOKEN)
		return ncr_fail(req, -EOPNOTSUPP, "gate %u is unknown", gate);

	policy->flags = flags;
	policy->purpose = purpose;
	policy->gate = gate;
	if (attrs->present & ATTR(OWNER))
		policy->owner = make_kuid(ns, ncr_attr_u32(attrs, NCR_ATTR_OWNER, 0));
	if (attrs->present & ATTR(GROUP))
		policy->group = make_kgid(ns, ncr_attr_u32(attrs, NCR_ATTR_GROUP, 0));
	if (!uid_valid(policy->owner) || !gid_valid(policy->group))
		return ncr_fail(req, -EINVAL, "the owner or the group is not a valid id");
	return ncr_limits_read(req, policy, attrs) ?: read_pss(req, policy, attrs);
}

/* How many of encrypting, signing, deriving and wrapping @flags allow. */
static unsigned int use_groups(u32 flags)
{
	return !!(flags & NCR_KEY_CRYPTS) + !!(flags & NCR_KEY_SIGNS) + !!(flags & NCR_KEY_DERIVE) +
	       !!(flags & NCR_KEY_WRAPS);
}

/* Rules for whoever chooses a key's operations. A key that has been stored opens without them. */
static int check_choice(struct ncr_request *req, const struct ncr_key_type *type,
			const struct ncr_policy *policy)
{
	u32 flags = policy->flags & type->operations;
	bool is_pair = ncr_key_type_is_pair(type);

	/* A key of any other purpose has one use, and a clearer refusal awaits it. */
	if (policy->purpose != NCR_PURPOSE_GENERAL)
		return 0;
	if (READ_ONCE(ncr_settings.separate_uses) &&
	    use_groups(is_pair ? flags & ~NCR_KEY_PUBLIC_USES : flags) > 1)
		return ncr_fail(req, -EPERM,
				"separate_uses is on, so a new key may only sign, only decrypt or only derive");
	if (!is_pair && (flags & NCR_KEY_CRYPTS) == NCR_KEY_ENCRYPT)
		return ncr_access_one_way(req, NCR_KEY_ENCRYPT);
	return 0;
}

/* The policy that the request asks for a new key. */
int ncr_policy_new(struct ncr_request *req, const struct ncr_key_type *type,
		   struct ncr_policy *policy)
{
	int err;

	ncr_policy_init(policy);
	err = ncr_policy_read(req, policy, &req->attrs, current_user_ns()) ?:
	      check_choice(req, type, policy);
	if (err)
		return err;

	if (!uid_eq(policy->owner, current_euid()) || !in_egroup_p(policy->group))
		return ncr_access_admin(req, "make a key for another user or group");
	return 0;
}

/* For a key whose value the caller could have chosen. */
void ncr_policy_mark_external(struct ncr_policy *policy)
{
	policy->flags |= NCR_KEY_EXTERNAL;
	if (policy->purpose == NCR_PURPOSE_WRAPPING && !ncr_access_is_admin())
		policy->flags |= NCR_KEY_UNTRUSTED;
}

void ncr_policy_inherit_history(struct ncr_policy *policy, u32 parent_flags)
{
	u32 dropped = parent_flags & ~policy->flags;

	policy->flags |= parent_flags & NCR_KEY_HISTORY;
	if (dropped & NCR_KEY_EXPORTABLE)
		policy->flags |= NCR_KEY_WAS_EXPORTABLE;
	if (dropped & NCR_KEY_WRAPPABLE)
		policy->flags |= NCR_KEY_WAS_WRAPPABLE;
}

/* Applies the request to an existing key's policy. Nobody can widen what a key does. */
int ncr_policy_narrow(struct ncr_request *req, const struct ncr_key_type *type,
		      struct ncr_policy *policy)
{
	const struct ncr_policy old = *policy;
	u32 gained;
	int err;

	err = ncr_policy_read(req, policy, &req->attrs, current_user_ns());
	if (!err && ncr_limits_are_wider(policy, &old))
		err = ncr_access_admin(req, "widen a key's limits");
	if (err)
		return err;

	gained = policy->flags & ~old.flags & ~(NCR_KEY_HISTORY | NCR_KEY_AUDITED);
	if (gained & ~NCR_KEY_GROUP)
		return ncr_fail(req, -EPERM, "a key can lose flags but never gain them (%#x)",
				gained & ~NCR_KEY_GROUP);
	if (policy->purpose != old.purpose || policy->gate != old.gate)
		return ncr_fail(req, -EPERM, "a key's purpose and gate never change");
	if ((policy->flags ^ old.flags) & NCR_KEY_OPERATIONS) {
		err = check_choice(req, type, policy);
		if (err)
			return err;
	}

	ncr_policy_inherit_history(policy, old.flags);
	if (!gained && uid_eq(policy->owner, old.owner) && gid_eq(policy->group, old.group))
		return 0;
	if (!ncr_access_admin_may_use(policy))
		return ncr_fail(req, -EPERM, "nobody can change who uses a key of this kind");
	return ncr_access_admin(req, "change who can use a key");
}

static const char *hashing_conflict(const struct ncr_key *key)
{
	u32 flags = key->policy.flags;

	if (key->class != NCR_CLASS_SECRET || key->policy.purpose != NCR_PURPOSE_GENERAL)
		return "only a general secret key can be hashable";
	/* HKDF's first step is made of two hashes of the key. */
	if (flags & NCR_KEY_DERIVE)
		return "a key that derives cannot be hashable";
	if ((flags & NCR_KEY_SIGNS) && key->bits > HMAC_UNHASHED_BITS)
		return "HMAC would replace so long a key by its hash, so it cannot be hashable";
	return NULL;
}

static const char *purpose_conflict(const struct ncr_key *key)
{
	enum ncr_purpose purpose = key->policy.purpose;

	if (ncr_key_type_id(key->type) != kernel_purposes[purpose].type ||
	    key->class == NCR_CLASS_PUBLIC ||
	    (key->class == NCR_CLASS_SECRET && key->bits != 256))
		return kernel_purposes[purpose].rule;
	if (key->policy.flags & ~(NCR_KEY_GROUP | NCR_KEY_EXTERNAL))
		return "only the kernel uses a key of this purpose, so it takes no such flags";
	if (key->origin != NCR_ORIGIN_GENERATED && key->origin != NCR_ORIGIN_IMPORTED)
		return "a key of this purpose is generated or imported";
	return NULL;
}

/* A cipher works on the caller's memory, where a page fault could hold off its wiping for ever. */
static const char *gate_conflict(const struct ncr_key *key)
{
	const struct ncr_policy *policy = &key->policy;

	if (policy->gate == NCR_GATE_NONE)
		return NULL;
	if (key->class != NCR_CLASS_PRIVATE)
		return "only a private key can be token-gated, not a secret or public one";
	if (policy->purpose != NCR_PURPOSE_GENERAL && policy->purpose != NCR_PURPOSE_NETAUTH)
		return "a key of this purpose cannot be token-gated";
	if (policy->flags & (NCR_KEY_EXPORTABLE | NCR_KEY_WRAPPABLE | NCR_KEY_GROUP))
		return "a token-gated key cannot be exportable, wrappable or shared with a group";
	if (key->origin != NCR_ORIGIN_GENERATED && key->origin != NCR_ORIGIN_IMPORTED)
		return "a token-gated key is generated or imported";
	return NULL;
}

static const char *mixing_conflict(const struct ncr_key *key)
{
	const u32 cipher_and_mac = NCR_KEY_CRYPTS | NCR_KEY_SIGN;
	u32 flags = key->policy.flags;

	if (use_groups(flags) < 2)
		return NULL;
	if (flags & NCR_KEY_WRAPS)
		return "a key that wraps does nothing else";
	if (key->class != NCR_CLASS_SECRET)
		return NULL;
	/* HKDF is made of HMACs, which would spell out the keys that it derives. */
	if (flags & NCR_KEY_DERIVE)
		return "a secret key signs or derives, and cannot do both";
	/* CMAC is made of the cipher, so either would do what the other was denied. */
	if (~flags & cipher_and_mac)
		return "a key for both a cipher and a MAC must encrypt, decrypt and sign";
	return NULL;
}

static const char *pss_conflict(const struct ncr_key *key)
{
	const struct ncr_rsa_pss *pss = &key->policy.pss;

	if (!key->policy.pss_only)
		return NULL;
	if (ncr_key_type_id(key->type) != NCR_TYPE_RSA ||
	    (key->policy.flags & NCR_KEY_OPERATIONS & ~NCR_KEY_SIGNS))
		return "an RSA-PSS key is an RSA key that only signs and verifies";
	if (pss->hash && pss->salt_len > ncr_key_pss_size(key) - ncr_hash_get(pss->hash)->size - 2)
		return "the RSA-PSS key asks for more salt than fits in a signature";
	return NULL;
}

static const char *limits_conflict(const struct ncr_key *key)
{
	if (ncr_limits_any(&key->policy) &&
	    (key->class == NCR_CLASS_PUBLIC || kernel_purposes[key->policy.purpose].type))
		return "a public key, or one that only the kernel uses, takes no limits";
	return NULL;
}

static const char *find_conflict(const struct ncr_key *key)
{
	u32 flags = key->policy.flags, operations = flags & NCR_KEY_OPERATIONS;
	bool wrapping = key->policy.purpose == NCR_PURPOSE_WRAPPING;

	if (kernel_purposes[key->policy.purpose].type)
		return purpose_conflict(key);
	if (operations & ~key->type->operations)
		return "this type of key cannot serve the operations asked for";
	if (key->class == NCR_CLASS_PUBLIC && (operations & ~NCR_KEY_PUBLIC_USES))
		return "a public key can only encrypt, verify, wrap or encapsulate";
	if (wrapping != !!(flags & NCR_KEY_WRAPS))
		return "the wrapping flags and the wrapping purpose go together";
	if (wrapping && (flags & NCR_KEY_EXPORTABLE) && key->class != NCR_CLASS_PUBLIC)
		return "a wrapping key cannot be exportable";
	return flags & NCR_KEY_HASHABLE ? hashing_conflict(key) : NULL;
}

/* Refuses flags that, together or on this key, would open a way to its value. */
int ncr_policy_check(struct ncr_request *req, const struct ncr_key *key)
{
	const char *reason = gate_conflict(key) ?: find_conflict(key) ?: mixing_conflict(key) ?:
			     pss_conflict(key) ?: limits_conflict(key);

	return reason ? ncr_fail(req, -EINVAL, "%s", reason) : 0;
}
