// SPDX-License-Identifier: GPL-2.0-only
/* RSA keys. */

#include "backend/backend.h"
#include "base/request.h"
#include "key/key.h"

static const u8 usual_exponent[] = { 0x01, 0x00, 0x01 };

static int rsa_bits(const struct ncr_attrs *attrs)
{
	struct ncr_bytes p = ncr_attr_number(attrs, NCR_ATTR_RSA_P);
	struct ncr_bytes q = ncr_attr_number(attrs, NCR_ATTR_RSA_Q);

	if (attrs->present & ATTR(RSA_N) || !p.len || !q.len)
		return ncr_attr_bit_length(attrs, NCR_ATTR_RSA_N);
	/* So wide a key is refused for its size, which need not be exact. */
	if (p.len + q.len > NCR_MAX_VALUE + 1)
		return 8 * (p.len + q.len);
	return ncr_rsa_modulus_bits(p.data, p.len, q.data, q.len);
}

/* The bits in the larger prime. The primes' lengths are no secret. */
static int prime_bits(struct ncr_request *req, const struct ncr_key *key,
		      const struct ncr_attrs *attrs)
{
	unsigned int p = ncr_attr_bit_length(attrs, NCR_ATTR_RSA_P);
	unsigned int q = ncr_attr_bit_length(attrs, NCR_ATTR_RSA_Q);

	if (!(attrs->present & ATTR(RSA_P)))
		return DIV_ROUND_UP(key->bits, 2);
	if (p + q != key->bits && p + q != key->bits + 1)
		return ncr_fail(req, -EDOM, "primes of %u and %u bits cannot make a key of %u",
				p, q, key->bits);
	if (min(p, q) < key->bits / 4)
		return ncr_fail(req, -ENOPKG, "each prime of this RSA key needs %u bits or more",
				key->bits / 4);
	return max(p, q);
}

static int add_exponent(struct ncr_request *req, struct ncr_key *key,
			const struct ncr_attrs *attrs)
{
	struct ncr_bytes e = { usual_exponent, sizeof(usual_exponent) };
	int err;

	if (attrs->present & ATTR(RSA_E))
		e = ncr_attr_number(attrs, NCR_ATTR_RSA_E);
	if (e.len > sizeof(u64))
		return ncr_fail(req, -ENOPKG, "the public exponent is wider than 64 bits");
	if (!e.len || !(e.data[e.len - 1] & 1) || (e.len == 1 && e.data[0] == 1))
		return ncr_fail(req, -EDOM, "the public exponent must be odd and at least 3");

	err = ncr_key_add_part(key, NCR_ATTR_RSA_E, e.len);
	if (!err)
		memcpy(ncr_key_part(key, NCR_ATTR_RSA_E), e.data, e.len);
	return err;
}

static int rsa_layout(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	size_t size = ncr_key_size(key);
	int err, bits = prime_bits(req, key, attrs);
	enum ncr_attr attr;

	if (bits < 0)
		return bits;
	err = add_exponent(req, key, attrs) ?:
	      ncr_key_add_part(key, NCR_ATTR_RSA_N, size) ?:
	      ncr_key_add_part(key, NCR_ATTR_RSA_D, size);
	for (attr = NCR_ATTR_RSA_P; attr <= NCR_ATTR_RSA_QINV && !err; attr++)
		err = ncr_key_add_part(key, attr, DIV_ROUND_UP(bits, 8));
	return err;
}

static struct ncr_rsa_numbers numbers_of(const struct ncr_key *key)
{
	struct ncr_bytes e = ncr_key_bytes(key, NCR_ATTR_RSA_E);
	struct ncr_rsa_numbers numbers = {
		.size = ncr_key_size(key),
		.prime_size = ncr_key_bytes(key, NCR_ATTR_RSA_P).len,
		.n = ncr_key_part(key, NCR_ATTR_RSA_N),
		.d = ncr_key_part(key, NCR_ATTR_RSA_D),
		.p = ncr_key_part(key, NCR_ATTR_RSA_P),
		.q = ncr_key_part(key, NCR_ATTR_RSA_Q),
		.dp = ncr_key_part(key, NCR_ATTR_RSA_DP),
		.dq = ncr_key_part(key, NCR_ATTR_RSA_DQ),
		.qinv = ncr_key_part(key, NCR_ATTR_RSA_QINV),
	};
	size_t i;

	for (i = 0; i < e.len; i++)
		numbers.e = numbers.e << 8 | e.data[i];
	return numbers;
}

static int rsa_generate(struct ncr_key *key)
{
	struct ncr_rsa_numbers numbers = numbers_of(key);

	return ncr_rsa_generate(&numbers, key->bits);
}

static int rsa_complete(struct ncr_key *key)
{
	struct ncr_rsa_numbers numbers = numbers_of(key);

	return numbers.d ? ncr_rsa_complete(&numbers) : 0;
}

static int rsa_prepare(struct ncr_key *key)
{
	struct ncr_rsa_numbers numbers = numbers_of(key);
	struct ncr_rsa *rsa = ncr_rsa_new(&numbers);

	if (IS_ERR(rsa))
		return PTR_ERR(rsa);
	key->rsa = rsa;
	return 0;
}

static void rsa_release(struct ncr_key *key)
{
	ncr_rsa_free(key->rsa);
	key->rsa = NULL;
}

const struct ncr_key_family ncr_rsa_family = {
	.secret = ATTR(RSA_E) | ATTR(RSA_D) | ATTR(RSA_P) | ATTR(RSA_Q),
	.public = ATTR(RSA_N) | ATTR(RSA_E),
	.options = ATTR(RSA_E),
	.numbers = NCR_PART_ATTRS,
	.bits = rsa_bits,
	.layout = rsa_layout,
	.generate = rsa_generate,
	.complete = rsa_complete,
	.prepare = rsa_prepare,
	.release = rsa_release,
};
