// SPDX-License-Identifier: GPL-2.0-only
/* ML-KEM, after FIPS 203, by mlkem-native. */
#include <linux/bug.h>
#include <linux/errno.h>
#include <linux/random.h>

#include "arena.h"
#include "section.h"

#define MLK_CONFIG_PARAMETER_SET 768
#include <mlkem/mlkem_native.h>
#undef MLK_H
#undef MLK_CONFIG_PARAMETER_SET
#define MLK_CONFIG_PARAMETER_SET 1024
#include <mlkem/mlkem_native.h>

static_assert(NCR_MLKEM_SHARED_SIZE == MLKEM_BYTES);

/* The library's functions for a parameter set, and the memory that is enough for any. */
struct mlkem_ops {
	int (*expand)(u8 *public, u8 *expanded, const u8 *seed, struct ncr_arena *arena);
	int (*check)(const u8 *public, struct ncr_arena *arena);
	int (*encapsulate)(u8 *ciphertext, u8 *shared, const u8 *public, const u8 *random,
			   struct ncr_arena *arena);
	int (*decapsulate)(u8 *shared, const u8 *ciphertext, const u8 *expanded,
			   struct ncr_arena *arena);
	size_t memory;
};

/* Leaves the arena, and wipes the stack of the library's call, which gave @result. */
static __always_inline int mlkem_finish(struct ncr_arena *arena, int result)
{
	ncr_arena_leave(arena);
	return ncr_wipe_deep_stack(result ? -EDOM : 0);
}

static int mlkem_expand(const struct ncr_lattice *set, const u8 *seed, u8 *public, u8 *expanded)
{
	const struct mlkem_ops *ops = set->ops;
	struct ncr_arena *arena = ncr_arena_enter(ops->memory);

	return arena ? mlkem_finish(arena, ops->expand(public, expanded, seed, arena)) : -ENOMEM;
}

static int mlkem_check(const struct ncr_lattice *set, const u8 *public)
{
	const struct mlkem_ops *ops = set->ops;
	struct ncr_arena *arena = ncr_arena_enter(ops->memory);

	return arena ? mlkem_finish(arena, ops->check(public, arena)) : -ENOMEM;
}

#define MLKEM(set) {								\
	.seed_size = 2 * MLKEM_SYMBYTES,					\
	.public_size = MLKEM##set##_PUBLICKEYBYTES,				\
	.expanded_size = MLKEM##set##_SECRETKEYBYTES,				\
	.output_size = MLKEM##set##_CIPHERTEXTBYTES,				\
	.expand = mlkem_expand,							\
	.check_public = mlkem_check,						\
	.ops = &(const struct mlkem_ops){					\
		mlkem##set##_keypair_derand, mlkem##set##_check_pk,		\
		mlkem##set##_enc_derand, mlkem##set##_dec, MLK_TOTAL_ALLOC_##set } }

const struct ncr_lattice ncr_mlkem768 = MLKEM(768), ncr_mlkem1024 = MLKEM(1024);

int ncr_mlkem_encapsulate(const struct ncr_lattice *set, const u8 *public, u8 *ciphertext,
			  u8 *shared)
{
	const struct mlkem_ops *ops = set->ops;
	u8 random[MLKEM_SYMBYTES];
	struct ncr_arena *arena;
	int err = -ENOMEM;

	get_random_bytes(random, sizeof(random));
	arena = ncr_arena_enter(ops->memory);
	if (arena)
		err = mlkem_finish(arena,
				   ops->encapsulate(ciphertext, shared, public, random, arena));
	memzero_explicit(random, sizeof(random));
	return err;
}

int ncr_mlkem_decapsulate(const struct ncr_lattice *set, const u8 *expanded, const u8 *ciphertext,
			  u8 *shared)
{
	const struct mlkem_ops *ops = set->ops;
	struct ncr_arena *arena = ncr_arena_enter(ops->memory);

	if (!arena)
		return -ENOMEM;
	return mlkem_finish(arena, ops->decapsulate(shared, ciphertext, expanded, arena));
}
