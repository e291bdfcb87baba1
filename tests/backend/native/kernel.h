/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The few kernel interfaces that ncr/backend/ uses, for building it as a library of the host.
 * Every kernel header that it names is made a link to this one.
 */
#ifndef NATIVE_KERNEL_H
#define NATIVE_KERNEL_H

#include <processor.h>

#ifndef __ASSEMBLER__

#include <asm-generic/errno.h>
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint64_t u64;
typedef unsigned __int128 u128;

#define noinline __attribute__((noinline))
#define __aligned(n) __attribute__((aligned(n)))
#define __maybe_unused __attribute__((unused))
#define __ro_after_init
#define OPTIMIZER_HIDE_VAR(x) asm("" : "+r" (x))

#define SZ_64K 65536
#define DIV_ROUND_UP(n, d) (((n) + (d) - 1) / (d))
#define ALIGN(n, d) (DIV_ROUND_UP(n, d) * (d))
#define round_up ALIGN
#define BIT_ULL(n) (1ULL << (n))
#define min_t(type, a, b) min((type)(a), (type)(b))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define struct_size(p, member, n) (sizeof(*(p)) + (n) * sizeof(*(p)->member))
#define fls64(x) ((x) ? 64 - __builtin_clzl(x) : 0)
#define rol64(x, n) ((x) << (n) | (x) >> (-(n) & 63))
#define xchg(p, value) __atomic_exchange_n(p, value, __ATOMIC_ACQ_REL)
#define memzero_explicit explicit_bzero

#define ERR_PTR(err) ((void *)(long)(err))
#define PTR_ERR(p) ((long)(p))
#define IS_ERR(p) ((ulong)(p) >= -4095UL)
#define PTR_ERR_OR_ZERO(p) (IS_ERR(p) ? PTR_ERR(p) : 0)

bool native_warn(bool condition, const char *what);
#define WARN_ON(condition) native_warn(condition, #condition)
#define WARN_ON_ONCE WARN_ON

static inline u64 get_unaligned_be64(const void *p)
{
	u64 value;

	memcpy(&value, p, sizeof(value));
	return __builtin_bswap64(value);
}

static inline void put_unaligned_be64(u64 value, void *p)
{
	value = __builtin_bswap64(value);
	memcpy(p, &value, sizeof(value));
}

#define get_unaligned_le64(p) __builtin_bswap64(get_unaligned_be64(p))
#define put_unaligned_le64(value, p) put_unaligned_be64(__builtin_bswap64(value), p)

static inline void crypto_xor(u8 *to, const u8 *from, size_t size)
{
	for (; size >= sizeof(u64); size -= sizeof(u64), to += sizeof(u64), from += sizeof(u64))
		put_unaligned_be64(get_unaligned_be64(to) ^ get_unaligned_be64(from), to);
	while (size--)
		*to++ ^= *from++;
}

enum { GFP_KERNEL, GFP_KERNEL_ACCOUNT };
void *kmalloc(size_t size, int flags);
void *kzalloc(size_t size, int flags);
void kfree(void *p);
void kfree_sensitive(void *p);
void kvfree_sensitive(void *p, size_t size);
#define kcalloc(n, size, flags) kzalloc((n) * (size), flags)
#define kmalloc_array(n, size, flags) kmalloc((n) * (size), flags)
#define kvmalloc kmalloc
#define kvmalloc_array kmalloc_array
#define kvfree kfree

/* Threads take turns on these, as tasks do on real ones. */
#define nr_cpu_ids 4
unsigned int raw_smp_processor_id(void);

#define THREAD_SIZE 16384
#define current NULL
/* Tests set this to see what is on the stack when ncr_wipe_stack() finds nothing to wipe. */
extern bool native_keep_stack;
#define end_of_stack(task) (native_keep_stack ? (ulong *)current_stack_pointer - 1 : NULL)
void cond_resched(void);
bool fatal_signal_pending(void *task);

void kernel_fpu_begin(void);
void kernel_fpu_end(void);
/* Not the kernel's: denies features, and if set, is called wherever other tasks could run. */
void native_hide_features(long features);
extern void (*native_on_resched)(void);
bool native_is_hidden(long feature);
bool native_has_fast_code(void);
bool native_vectors_are_zero(void);

void get_random_bytes(void *buffer, size_t size);
/* Not the kernel's: get_random_bytes() gives these out first. */
void native_force_random(const u8 *bytes, size_t size);

#define SHA512_DIGEST_SIZE 64
#define SHASH_DESC_ON_STACK(name, tfm) struct shash_desc name[1]

struct shash_desc {
	struct crypto_shash *tfm;
	u64 state[32];
};

#define migrate_disable() ((void)0)
#define migrate_enable() ((void)0)
#define crypto_alloc_shash(name, type, mask) NULL
#define crypto_free_shash(tfm) ((void)(tfm))
int crypto_shash_init(struct shash_desc *desc);
int crypto_shash_update(struct shash_desc *desc, const u8 *data, unsigned int size);
int crypto_shash_finup(struct shash_desc *desc, const u8 *data, unsigned int size, u8 *out);
int crypto_shash_tfm_digest(struct crypto_shash *tfm, const u8 *data, unsigned int size, u8 *out);

#endif /* __ASSEMBLER__ */
#endif /* NATIVE_KERNEL_H */
