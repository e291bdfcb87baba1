// SPDX-License-Identifier: LGPL-2.1-or-later
/* ML-DSA and ML-KEM keys: RFC 9881 and RFC 9935. The kernel takes a private one as its seed. */
#include <string.h>
#include <tomcrypt.h>

#include "family.h"

#define HALF_SEED_SIZE 32

/* ML-DSA's matrix has @rows and @columns. */
static const struct sizes {
	enum ncr_type type;
	size_t seed, public, expanded;
	uint8_t rows, columns;
} sizes[] = {
	{ NCR_TYPE_ML_DSA_44, 32, 1312, 2560, 4, 4 },
	{ NCR_TYPE_ML_DSA_65, 32, 1952, 4032, 6, 5 },
	{ NCR_TYPE_ML_DSA_87, 32, 2592, 4896, 8, 7 },
	{ NCR_TYPE_ML_KEM_768, 64, 1184, 2400, 0, 0 },
	{ NCR_TYPE_ML_KEM_1024, 64, 1568, 3168, 0, 0 },
};

static const struct sizes *sizes_of(const struct ncr_params *key)
{
	const struct sizes *row = sizes;

	while (row->type != ncr_params_get_u32(key, NCR_ATTR_TYPE))
		row++;
	return row;
}

static int read_parameters(struct asn1 in, struct ncr_params *key __attribute__((unused)))
{
	return in.len ? malformed("key's algorithm") : 0;
}

static int read_public(struct asn1 in, struct ncr_params *key)
{
	if (in.len != sizes_of(key)->public)
		return malformed("public key");
	ncr_params_set(key, NCR_ATTR_PUBLIC, in.data, in.len);
	return 0;
}

/* An expanded key of ML-DSA starts with a hash of the seed: FIPS 204, algorithm 6. */
static bool dsa_forms_agree(const struct sizes *size, const uint8_t *seed, const uint8_t *expanded)
{
	const uint8_t shape[] = { size->rows, size->columns };
	uint8_t rho[HALF_SEED_SIZE];
	hash_state state;

	sha3_shake_init(&state, 256);
	sha3_shake_process(&state, seed, size->seed);
	sha3_shake_process(&state, shape, sizeof(shape));
	sha3_shake_done(&state, rho, sizeof(rho));
	explicit_bzero(&state, sizeof(state));
	burn_stack(sizeof(state));
	return !memcmp(rho, expanded, sizeof(rho));
}

/*
 * One of ML-KEM ends with the public key, its hash, and the seed's second half. The kernel checks
 * the first half against that public key.
 */
static bool kem_forms_agree(const struct sizes *size, const uint8_t *seed, const uint8_t *expanded,
			    struct ncr_params *key)
{
	const uint8_t *z = expanded + size->expanded - HALF_SEED_SIZE;

	ncr_params_set(key, NCR_ATTR_PUBLIC, z - HALF_SEED_SIZE - size->public, size->public);
	return !mem_neq(z, seed + HALF_SEED_SIZE, HALF_SEED_SIZE);
}

/* A damaged seed is still a seed, but of another key. Only the expanded form shows that. */
static int read_both(struct asn1 in, struct ncr_params *key, struct asn1 *seed)
{
	const struct sizes *size = sizes_of(key);
	struct asn1 expanded;

	if (!asn1_read(&in, ASN1_OCTET_STRING, seed) || seed->len != size->seed ||
	    !asn1_read_last(in, ASN1_OCTET_STRING, &expanded) || expanded.len != size->expanded)
		return malformed("private key");
	if (size->rows ? dsa_forms_agree(size, seed->data, expanded.data) :
			 kem_forms_agree(size, seed->data, expanded.data, key))
		return 0;
	return fail(EDOM, "the key is inconsistent: its seed and its expanded form differ");
}

static int find_seed(struct asn1 in, struct ncr_params *key, struct asn1 *seed)
{
	const struct sizes *size = sizes_of(key);
	struct asn1 inner;

	/* Early writers put the seed with nothing around it. */
	*seed = in;
	if (in.len == size->seed)
		return 0;
	if (asn1_read_last(in, ASN1_SEQUENCE, &inner))
		return read_both(inner, key, seed);
	if (asn1_read_last(in, ASN1_OCTET_STRING, &inner) && inner.len >= size->expanded)
		return fail(ENOPKG, "the key is in its expanded form alone; have it written with its seed");
	if (!asn1_read_last(in, ASN1_IMPLICIT_0, seed) || seed->len != size->seed)
		return malformed("private key");
	return 0;
}

static int read_private(struct asn1 in, struct ncr_params *key)
{
	struct asn1 seed;
	int ret = find_seed(in, key, &seed);

	if (!ret)
		ncr_params_set(key, NCR_ATTR_SECRET, seed.data, seed.len);
	return ret;
}

static void write_public(struct asn1_out *out, const struct ncr_params *key)
{
	asn1_write_fixed(out, key, NCR_ATTR_PUBLIC, sizes_of(key)->public);
}

static void write_private(struct asn1_out *out, const struct ncr_params *key)
{
	size_t start = out->len;

	asn1_write_fixed(out, key, NCR_ATTR_SECRET, sizes_of(key)->seed);
	asn1_wrap(out, ASN1_IMPLICIT_0, start);
}

const struct family lattice_family = {
	read_parameters, read_public, read_private, NULL, write_public, write_private,
};
