/* SPDX-License-Identifier: GPL-2.0-only */
/* A struct ncr_wolf_width. sp.c includes this once for each BITS and WORDS. */

static void OWN(mul)(word_t *r, const word_t *a, const word_t *b)
{
	FASTEST(mul, r, a, b);
}

static void OWN(reduce)(word_t *r, const word_t *m, word_t m_inv)
{
	FASTEST(mont_reduce, r, m, m_inv);
}

static void OWN(mont_mul)(word_t *r, const word_t *a, const word_t *b, const word_t *m,
			  word_t m_inv)
{
	FASTEST(mul, r, a, b);
	FASTEST(mont_reduce, r, m, m_inv);
}

static word_t *OWN(mont_square)(word_t *r, word_t *spare, unsigned int times, const word_t *m,
				word_t m_inv)
{
	while (times--) {
		word_t *a = r;

		r = spare;
		spare = a;
		FASTEST(sqr, r, a);
		FASTEST(mont_reduce, r, m, m_inv);
	}
	return r;
}

static void OWN(select)(word_t *r, word_t **table, int index)
{
	FASTEST(get_from_table, r, table, index);
}

static const struct ncr_wolf_width OWN(width) = {
	.words = WORDS,
	.window = WINDOW,
	.mul = OWN(mul),
	.reduce = OWN(reduce),
	.mont_mul = OWN(mont_mul),
	.mont_square = OWN(mont_square),
	.select = OWN(select),
};

#undef BITS
#undef WORDS
#undef WINDOW
