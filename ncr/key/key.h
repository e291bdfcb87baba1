/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_KEY_H
#define _NCR_KEY_H

#include <linux/rcupdate.h>
#include <linux/refcount.h>

#include "base/tfm.h"
#include "key_type.h"
#include "policy.h"

/* A secret that the kernel chooses is never short enough to search for. */
#define NCR_MIN_SECRET_BITS	128

#define NCR_FIRST_PART	NCR_ATTR_SECRET
#define NCR_LAST_PART	NCR_ATTR_DOMAIN_G

struct ncr_part {
	u8 *data;
	size_t len;
};

/* What a key knows of its gate. gate/ is built on keys and tokens, and so fills this in. */
struct ncr_gate_state {
	const struct ncr_gate_ops *ops;
	struct ncr_bytes secret;	/* NCR_ATTR_GATED_SECRET */
};

struct ncr_gate_ops {
	/* Fails the request unless the key could be used now. Never sleeps. */
	int (*check)(struct ncr_request *req, const struct ncr_key *key);
	/* Gives a new key a gate with the same secret. */
	int (*attach)(struct ncr_request *req, struct ncr_key *key, struct ncr_bytes secret);
	void (*put)(struct ncr_gate_state *gate);
};

/*
 * A key and all that is known of it. Once it has a handle only @ref, @tally and the
 * caches change. The last reference wipes it at once; RCU keeps just the shell.
 */
struct ncr_key {
	refcount_t ref;
	const struct ncr_key_type *type;
	enum ncr_class class;
	enum ncr_origin origin;
	u32 bits;
	struct ncr_policy policy;
	struct ncr_part parts[NCR_LAST_PART - NCR_FIRST_PART + 1];
	union {				/* what the family has prepared */
		struct ncr_rsa *rsa;
		u8 *expanded;		/* a private lattice key */
	};
	struct ncr_gate_state *gate;	/* if it has one, it has no secret @parts */
	struct ncr_tally *tally;	/* set once, under tallies_lock; a rate needs one */
	u64 cgroup_id;			/* of the last cgroup that had the policy's path */
	struct ncr_tfm_cache tfms;
	struct rcu_head rcu;
	u8 cgroup[];			/* what the policy points at */
};

struct ncr_key *ncr_key_new(const struct ncr_key_type *type, const struct ncr_policy *policy,
			    enum ncr_origin origin);
void ncr_key_put(struct ncr_key *key);
int ncr_key_add_part(struct ncr_key *key, enum ncr_attr attr, size_t len);
int ncr_key_drop_secrets(struct ncr_key *key);
struct ncr_bytes ncr_key_public_value(const struct ncr_key *key);

/* Each gives a new key its value. If one fails, the key is only good for ncr_key_put(). */
int ncr_key_generate(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs);
int ncr_key_import(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs);
int ncr_key_restore(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs);
int ncr_key_copy(struct ncr_request *req, struct ncr_key *key, const struct ncr_key *original);
int ncr_key_set_secret(struct ncr_request *req, struct ncr_key *key, const u8 *secret, size_t len);

#define NCR_DESCRIPTION_ATTRS	(GENMASK_ULL(NCR_ATTR_ORIGIN, NCR_ATTR_TYPE) | ATTR(RSA_PSS) | \
				 NCR_LIMIT_ATTRS)

void ncr_key_write(const struct ncr_key *key, struct ncr_stream *stream, u64 attrs,
		   struct user_namespace *ns);

static inline struct ncr_key *ncr_key_get(struct ncr_key *key)
{
	refcount_inc(&key->ref);
	return key;
}

/* NULL if the key has no such component. */
static inline u8 *ncr_key_part(const struct ncr_key *key, enum ncr_attr attr)
{
	return key->parts[attr - NCR_FIRST_PART].data;
}

static inline struct ncr_bytes ncr_key_bytes(const struct ncr_key *key, enum ncr_attr attr)
{
	return (struct ncr_bytes){ ncr_key_part(key, attr), key->parts[attr - NCR_FIRST_PART].len };
}

/* The width of a secret, a modulus or a coordinate. */
static inline size_t ncr_key_size(const struct ncr_key *key)
{
	return DIV_ROUND_UP(key->bits, 8);
}

/* An encoded message of RSA-PSS has one bit less than the modulus, and so at times a byte less. */
static inline size_t ncr_key_pss_size(const struct ncr_key *key)
{
	return DIV_ROUND_UP(key->bits - 1, 8);
}

#endif /* _NCR_KEY_H */
