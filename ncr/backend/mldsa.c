// SPDX-License-Identifier: GPL-2.0-only
/* ML-DSA, after FIPS 204. mldsa-native does all but the hashing of the message. */
#include <linux/bug.h>
#include <linux/errno.h>
#include <linux/random.h>

#include "arena.h"
#include "section.h"

#define MLD_CONFIG_PARAMETER_SET 44
#include <mldsa/mldsa_native.h>
#undef MLD_H
#undef MLD_CONFIG_PARAMETER_SET
#define MLD_CONFIG_PARAMETER_SET 65
#include <mldsa/mldsa_native.h>
#undef MLD_H
#undef MLD_CONFIG_PARAMETER_SET
#define MLD_CONFIG_PARAMETER_SET 87
#include <mldsa/mldsa_native.h>

static_assert(NCR_MLDSA_MU_SIZE == MLDSA_CRHBYTES);

/* The library's functions for a parameter set, and the memory that each needs. */
struct mldsa_ops {
	int (*expand)(u8 *public, u8 *expanded, const u8 *seed, struct ncr_arena *arena);
	int (*sign)(u8 *sig, const u8 *m, size_t m_len, const u8 *prefix, size_t prefix_len,
		    const u8 *random, const u8 *expanded, int m_is_mu, struct ncr_arena *arena);
	int (*verify)(const u8 *sig, const u8 *m, size_t m_len, const u8 *prefix, size_t prefix_len,
		      const u8 *public, int m_is_mu, struct ncr_arena *arena);
	size_t expand_memory, sign_memory, verify_memory;
};

static int mldsa_expand(const struct ncr_lattice *set, const u8 *seed, u8 *public, u8 *expanded)
{
	const struct mldsa_ops *ops = set->ops;
	struct ncr_arena *arena = ncr_arena_enter(ops->expand_memory);
	int result;

	if (!arena)
		return -ENOMEM;
	result = ops->expand(public, expanded, seed, arena);
	ncr_arena_leave(arena);
	return ncr_wipe_deep_stack(result ? -EIO : 0);
}

#define MLDSA(set) {									\
	.seed_size = MLDSA_SEEDBYTES,							\
	.public_size = MLDSA##set##_PUBLICKEYBYTES,					\
	.expanded_size = MLDSA##set##_SECRETKEYBYTES,					\
	.output_size = MLDSA##set##_BYTES,						\
	.expand = mldsa_expand,								\
	.ops = &(const struct mldsa_ops){						\
		mldsa##set##_keypair_internal, mldsa##set##_signature_internal,		\
		mldsa##set##_verify_internal, MLD_TOTAL_ALLOC_##set##_KEYPAIR,		\
		MLD_TOTAL_ALLOC_##set##_SIGN, MLD_TOTAL_ALLOC_##set##_VERIFY } }

const struct ncr_lattice ncr_mldsa44 = MLDSA(44), ncr_mldsa65 = MLDSA(65), ncr_mldsa87 = MLDSA(87);

void ncr_mldsa_mu_begin(struct ncr_sponge *mu, const struct ncr_lattice *set, const u8 *public,
			const u8 *context, u8 context_len)
{
	/* The zero marks a message that was not hashed beforehand. */
	u8 head[MLDSA_TRBYTES + 2] = { [MLDSA_TRBYTES] = 0, context_len };

	ncr_sponge_digest(SHAKE256_RATE, SHAKE_SUFFIX, public, set->public_size, head,
			  MLDSA_TRBYTES);
	ncr_sponge_init(mu, SHAKE256_RATE);
	ncr_sponge_absorb(mu, head, sizeof(head));
	ncr_sponge_absorb(mu, context, context_len);
}

void ncr_mldsa_mu_end(struct ncr_sponge *mu, u8 *out)
{
	ncr_sponge_pad(mu, SHAKE_SUFFIX);
	ncr_sponge_squeeze(mu, out, NCR_MLDSA_MU_SIZE);
}

static noinline int mldsa_sign(const struct mldsa_ops *ops, const u8 *expanded, const u8 *mu,
			       u8 *sig)
{
	u8 random[MLDSA_RNDBYTES];
	struct ncr_arena *arena;
	int result;

	get_random_bytes(random, sizeof(random));
	arena = ncr_arena_enter(ops->sign_memory);
	if (!arena)
		return -ENOMEM;
	result = ops->sign(sig, mu, NCR_MLDSA_MU_SIZE, NULL, 0, random, expanded, true, arena);
	ncr_arena_leave(arena);
	return result ? -EIO : 0;
}

int ncr_mldsa_sign(const struct ncr_lattice *set, const u8 *expanded, const u8 *mu, u8 *sig)
{
	return ncr_wipe_deep_stack(mldsa_sign(set->ops, expanded, mu, sig));
}

int ncr_mldsa_verify(const struct ncr_lattice *set, const u8 *public, const u8 *mu, const u8 *sig)
{
	const struct mldsa_ops *ops = set->ops;
	struct ncr_arena *arena = ncr_arena_enter(ops->verify_memory);
	int result;

	if (!arena)
		return -ENOMEM;
	result = ops->verify(sig, mu, NCR_MLDSA_MU_SIZE, NULL, 0, public, true, arena);
	ncr_arena_leave(arena);
	return result ? -EKEYREJECTED : 0;
}
