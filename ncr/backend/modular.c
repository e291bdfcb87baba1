// SPDX-License-Identifier: GPL-2.0-only
/*
 * wolfCrypt's own exponentiations are not used. They enter Montgomery form with
 * the processor's division, whose time depends on the secret modulus, and they
 * would keep preemption off from start to end.
 */
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/math.h>
#include <linux/minmax.h>
#include <linux/overflow.h>
#include <linux/slab.h>

#include "modular.h"
#include "section.h"

#define MAX_WINDOW 6
#define WINDOWS_PER_SECTION 16

/* Two results' room, for ops->mont_square(), then the base's first powers. */
struct power {
	ulong *entry[1 << MAX_WINDOW];
	ulong words[];
};

/* Each select() must reach the last entry of the table that we give it. */
int ncr_mod_self_test(void)
{
	ulong numbers[NCR_MAX_WORDS + 1] = { 1 }, chosen[NCR_MAX_WORDS];
	ulong *table[1 << MAX_WINDOW];

	for (int i = 0; i < NCR_WOLF_WIDTHS; i++) {
		const struct ncr_wolf_width *ops = ncr_wolf_widths[i];
		int last = (1 << ops->window) - 1;

		for (int j = 0; j < 1 << MAX_WINDOW; j++)
			table[j] = j == last ? numbers : numbers + 1;
		ncr_section_begin();
		ops->select(chosen, table, last);
		ncr_section_end();
		if (WARN_ON(!ncr_num_is(chosen, 1, ops->words)))
			return -EIO;
	}
	return 0;
}

/* Newton's method: an odd number is its own inverse mod 8, and each step doubles the bits. */
ulong ncr_mod_word_inverse(ulong odd)
{
	ulong inverse = odd;

	for (int bits = 3; bits < 64; bits *= 2)
		inverse *= 2 - odd * inverse;
	return inverse;
}

static const struct ncr_wolf_width *find_width(size_t size)
{
	for (int i = 0; i < NCR_WOLF_WIDTHS; i++) {
		if (size <= ncr_wolf_widths[i]->words * sizeof(ulong))
			return ncr_wolf_widths[i];
	}
	return NULL;
}

/* Doubling reaches R * 2^words, and six squarings make that R * R. */
static noinline void find_rr(struct ncr_modulus *mod, size_t bits)
{
	ulong x[NCR_RESULT_WORDS];
	size_t power = bits - 1;

	ncr_num_set(x, 0, mod->words);
	x[power / 64] = 1UL << (power % 64);
	for (; power < 65 * mod->words; power++)
		ncr_num_add_mod(x, x, x, mod->m, mod->words);
	for (int i = 0; i < 6; i++)
		ncr_mod_mont_mul(mod, x, x, x);
	ncr_num_copy(mod->rr, x, mod->words);
}

int ncr_mod_init(struct ncr_modulus *mod, const u8 *m, size_t size)
{
	mod->ops = find_width(size);
	if (!mod->ops || !size || !(m[0] & 0x80) || !(m[size - 1] & 1))
		return -EDOM;
	mod->words = mod->ops->words;
	ncr_num_load(mod->m, mod->words, m, size);
	mod->m_inv = -ncr_mod_word_inverse(mod->m[0]);
	find_rr(mod, 8 * size);
	return 0;
}

void ncr_mod_product(const struct ncr_modulus *mod, ulong *r, const ulong *a, const ulong *b)
{
	ncr_section_begin();
	mod->ops->mul(r, a, b);
	ncr_section_end();
}

/* In a section. The result is below R, and below 2 * m if @a or @b is reduced. */
static void mont_mul(const struct ncr_modulus *mod, ulong *r, const ulong *a, const ulong *b)
{
	mod->ops->mont_mul(r, a, b, mod->m, mod->m_inv);
}

void ncr_mod_mont_mul(const struct ncr_modulus *mod, ulong *r, const ulong *a, const ulong *b)
{
	ncr_section_begin();
	mont_mul(mod, r, a, b);
	ncr_section_end();
	ncr_num_trim(r, mod->m, mod->words);
}

void ncr_mod_mul(const struct ncr_modulus *mod, ulong *r, const ulong *a, const ulong *b)
{
	ncr_mod_mont_mul(mod, r, a, b);
	ncr_mod_mont_mul(mod, r, r, mod->rr);
}

void ncr_mod_reduce(const struct ncr_modulus *mod, ulong *r, const ulong *a)
{
	ncr_num_copy(r, a, 2 * mod->words);
	ncr_section_begin();
	mod->ops->reduce(r, mod->m, mod->m_inv);
	ncr_section_end();
	ncr_mod_mont_mul(mod, r, r, mod->rr);
}

/* Lists the powers of @a from 0 up, in Montgomery form. @x and @spare are scratch. */
static void fill_table(const struct ncr_modulus *mod, ulong **entry, const ulong *a, ulong *x,
		       ulong *spare)
{
	ncr_num_set(x, 1, mod->words);
	mont_mul(mod, x, x, mod->rr);
	ncr_num_copy(entry[0], x, mod->words);
	mont_mul(mod, x, a, mod->rr);
	ncr_num_copy(entry[1], x, mod->words);

	for (int i = 2; i < 1 << mod->ops->window; i += 2) {
		ncr_num_copy(spare, entry[i / 2], mod->words);
		mod->ops->mont_square(spare, x, 1, mod->m, mod->m_inv);
		ncr_num_copy(entry[i], x, mod->words);
		mont_mul(mod, spare, x, entry[1]);
		ncr_num_copy(entry[i + 1], spare, mod->words);
	}
}

static unsigned int exponent_window(const ulong *exp, size_t words, size_t start, unsigned int bits)
{
	size_t word = start / 64, shift = start % 64;
	ulong window = exp[word] >> shift;

	if (shift + bits > 64 && word + 1 < words)
		window |= exp[word + 1] << (64 - shift);
	return window & ((1U << bits) - 1);
}

/* Fixed windows, from the top: the same multiplications whatever the exponent's value. */
static void mod_power(const struct ncr_modulus *mod, struct power *work, ulong *r, const ulong *a,
		      const ulong *exp, size_t exp_words)
{
	const struct ncr_wolf_width *ops = mod->ops;
	ulong *x = work->words, *spare = x + 2 * mod->words;
	size_t i = DIV_ROUND_UP(64 * exp_words, ops->window) - 1;

	ncr_section_begin();
	fill_table(mod, work->entry, a, x, spare);
	ops->select(x, work->entry, exponent_window(exp, exp_words, i * ops->window, ops->window));
	while (i--) {
		unsigned int index = exponent_window(exp, exp_words, i * ops->window, ops->window);

		if (i % WINDOWS_PER_SECTION == WINDOWS_PER_SECTION - 1)
			ncr_section_yield();
		if (ops->mont_square(x, spare, ops->window, mod->m, mod->m_inv) != x)
			swap(x, spare);
		ops->select(r, work->entry, index);
		mont_mul(mod, spare, x, r);
		swap(x, spare);
	}
	ncr_section_end();

	ncr_num_set(r, 1, mod->words);
	ncr_mod_mont_mul(mod, r, r, x);
}

int ncr_mod_power(const struct ncr_modulus *mod, ulong *r, const ulong *a, const ulong *exp,
		  size_t exp_words)
{
	size_t entries = 1 << mod->ops->window;
	struct power *work;
	size_t size = struct_size(work, words, (4 + entries) * mod->words);

	work = kvmalloc(size, GFP_KERNEL);
	if (!work)
		return -ENOMEM;
	for (size_t i = 0; i < 1 << MAX_WINDOW; i++)
		work->entry[i] = work->words + (4 + (i & (entries - 1))) * mod->words;
	mod_power(mod, work, r, a, exp, exp_words);
	kvfree_sensitive(work, size);
	return 0;
}

int ncr_mod_power_public(const struct ncr_modulus *mod, ulong *r, const ulong *a, u64 exp)
{
	size_t size = 6 * mod->words * sizeof(*r);
	ulong *base = kmalloc(size, GFP_KERNEL), *x, *spare;

	if (!base)
		return -ENOMEM;
	x = base + 2 * mod->words;
	spare = x + 2 * mod->words;

	ncr_section_begin();
	mont_mul(mod, base, a, mod->rr);
	ncr_num_copy(x, base, mod->words);
	for (int bit = fls64(exp) - 2; bit >= 0; bit--) {
		mod->ops->mont_square(x, spare, 1, mod->m, mod->m_inv);
		swap(x, spare);
		if (bit && (exp >> bit) & 1)
			mont_mul(mod, x, x, base);
	}
	ncr_section_end();

	/* The last factor is not in Montgomery form, so the product is not either. */
	ncr_mod_mont_mul(mod, r, x, a);
	kfree_sensitive(base);
	return 0;
}

/* Fermat's little theorem. */
int ncr_mod_invert(const struct ncr_modulus *mod, ulong *r, const ulong *a)
{
	ulong exp[NCR_HALF_WORDS];

	ncr_num_set(exp, 2, mod->words);
	ncr_num_sub(exp, mod->m, exp, mod->words);
	return ncr_mod_power(mod, r, a, exp, DIV_ROUND_UP(ncr_num_bits(exp, mod->words), 64));
}
