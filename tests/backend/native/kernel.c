// SPDX-License-Identifier: GPL-2.0-or-later
/* What kernel.h declares. It holds callers to the kernel's rules, and lets tests steer it. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel.h"

#define POISON 0xa5
#define GUARD_SIZE 64

/* Shared with the tests: backend.py has the same layout. */
struct {
	long hidden_features;	/* that boot_cpu_has() denies */
	long killed;
	long failing_allocation;	/* counts down, and the one that reaches 0 fails */
	long allocations;	/* not yet freed */
	long warnings;
	u64 random_state;
	const u8 *forced_random;	/* given out before anything else */
	size_t forced_size;
	u8 *freed;		/* if set, gets a copy of all memory as it is freed */
	size_t freed_size, freed_room;
} native;

bool native_keep_stack;
void (*native_on_resched)(void);

struct allocation {
	size_t size;
	_Alignas(GUARD_SIZE) u8 memory[];
};

static __thread bool in_section __attribute__((tls_model("initial-exec")));

bool native_warn(bool condition, const char *what)
{
	if (condition) {
		(void)fprintf(stderr, "WARNING: %s\n", what);
		__atomic_add_fetch(&native.warnings, 1, __ATOMIC_RELAXED);
	}
	return condition;
}

void cond_resched(void)
{
	WARN_ON(in_section);
	if (native_on_resched)
		native_on_resched();
}

bool fatal_signal_pending(void *task __attribute__((unused)))
{
	return native.killed;
}

void *kmalloc(size_t size, int flags __attribute__((unused)))
{
	struct allocation *allocation;

	cond_resched();
	if (native.failing_allocation && !--native.failing_allocation)
		return NULL;
	allocation = aligned_alloc(GUARD_SIZE, sizeof(*allocation) + ALIGN(size, GUARD_SIZE) +
				   GUARD_SIZE);
	if (!allocation)
		abort();
	allocation->size = size;
	__atomic_add_fetch(&native.allocations, 1, __ATOMIC_RELAXED);
	return memset(allocation->memory, POISON, size + GUARD_SIZE);
}

void *kzalloc(size_t size, int flags)
{
	void *p = kmalloc(size, flags);

	return p ? memset(p, 0, size) : NULL;
}

static struct allocation *allocation_of(void *p)
{
	return (struct allocation *)p - 1;
}

void kfree(void *p)
{
	struct allocation *allocation;

	if (!p)
		return;
	allocation = allocation_of(p);
	for (size_t i = 0; i < GUARD_SIZE; i++)
		WARN_ON(allocation->memory[allocation->size + i] != POISON);
	if (native.freed && !WARN_ON(allocation->size > native.freed_room - native.freed_size)) {
		memcpy(native.freed + native.freed_size, p, allocation->size);
		native.freed_size += allocation->size;
	}
	__atomic_sub_fetch(&native.allocations, 1, __ATOMIC_RELAXED);
	free(allocation);
}

void kvfree_sensitive(void *p, size_t size)
{
	explicit_bzero(p, size);
	kfree(p);
}

void kfree_sensitive(void *p)
{
	if (p)
		kvfree_sensitive(p, allocation_of(p)->size);
}

unsigned int raw_smp_processor_id(void)
{
	static __thread unsigned int thread __attribute__((tls_model("initial-exec")));
	static unsigned int threads;

	if (!thread)
		thread = __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
	return thread % nr_cpu_ids;
}

void native_hide_features(long features)
{
	native.hidden_features = features;
}

bool native_is_hidden(long feature)
{
	return native.hidden_features & feature;
}

void kernel_fpu_begin(void)
{
	WARN_ON(in_section);
	in_section = true;
	native_save_vectors();
}

void kernel_fpu_end(void)
{
	WARN_ON(!native_vectors_are_zero());
	WARN_ON(!in_section);
	in_section = false;
	native_restore_vectors();
}

/* SplitMix64, which the tests seed so that a failure can be repeated. */
static u64 random_word(void)
{
	u64 x = __atomic_add_fetch(&native.random_state, 0x9e3779b97f4a7c15, __ATOMIC_RELAXED);

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

void native_force_random(const u8 *bytes, size_t size)
{
	native.forced_random = bytes;
	native.forced_size = size;
}

void get_random_bytes(void *buffer, size_t size)
{
	cond_resched();
	if (native.forced_size >= size) {
		memcpy(buffer, native.forced_random, size);
		native.forced_random += size;
		native.forced_size -= size;
		return;
	}
	for (size_t i = 0; i < size; i += sizeof(u64)) {
		u64 word = random_word();

		memcpy((u8 *)buffer + i, &word, min(size - i, sizeof(word)));
	}
}

int crypto_shash_init(struct shash_desc *desc)
{
	_Static_assert(sizeof(SHA512_CTX) <= sizeof(desc->state), "no room for the state");
	return !SHA512_Init((SHA512_CTX *)desc->state);
}

int crypto_shash_update(struct shash_desc *desc, const u8 *data, unsigned int size)
{
	return !SHA512_Update((SHA512_CTX *)desc->state, data, size);
}

int crypto_shash_finup(struct shash_desc *desc, const u8 *data, unsigned int size, u8 *out)
{
	return crypto_shash_update(desc, data, size) ?:
	       !SHA512_Final(out, (SHA512_CTX *)desc->state);
}

int crypto_shash_tfm_digest(struct crypto_shash *tfm, const u8 *data, unsigned int size, u8 *out)
{
	struct shash_desc desc = { .tfm = tfm };

	return crypto_shash_init(&desc) ?: crypto_shash_finup(&desc, data, size, out);
}
