// SPDX-License-Identifier: GPL-2.0-only
/* The table of key types. */

#include <linux/nospec.h>

#include "backend/backend.h"
#include "base/request.h"
#include "key/types/dh_groups.h"
#include "key_type.h"
#include "policy.h"

/* Tools make a modulus that is a few bits short of what they were asked for. */
#define NEARLY(bits) ((bits) - 8)

#define SIZES(usual, min, max, by) \
	.bits = (usual), .min_bits = (min), .max_bits = (max), .step = (by)

#define EC(_name, size, strength) {						\
	_name, &ncr_ec_family, NCR_KEY_SIGNS | NCR_KEY_DERIVE,			\
	.bits = (size), .max_strength = (strength) }

#define DH(_name, _prime, strength) {						\
	_name, &ncr_dh_family, NCR_KEY_DERIVE,					\
	.bits = 8 * sizeof(_prime), .max_strength = (strength), .prime = (_prime) }

#define LATTICE(_name, set, uses, public_size, strength) {			\
	_name, &ncr_lattice_family, NCR_KEY_##uses,				\
	.bits = 8 * (public_size), .max_strength = (strength), .lattice = &(set) }

static const struct ncr_key_type types[] = {
	[NCR_TYPE_GENERIC] = {
		"generic", &ncr_secret_family, NCR_KEY_SIGNS | NCR_KEY_DERIVE,
		SIZES(256, 8, 8 * NCR_MAX_VALUE, 8), .max_strength = 256 },
	[NCR_TYPE_AES] = {
		"AES", &ncr_secret_family, NCR_KEY_CRYPTS | NCR_KEY_SIGNS | NCR_KEY_WRAPS,
		SIZES(256, 128, 256, 64), .max_strength = 256, .direct_output = true },
	[NCR_TYPE_CHACHA20] = {
		"ChaCha20", &ncr_secret_family, NCR_KEY_CRYPTS,
		.bits = 256, .max_strength = 256, .direct_output = true },
	[NCR_TYPE_DES3] = {
		"3DES", &ncr_secret_family, NCR_KEY_CRYPTS,
		.bits = 192, .max_strength = 112, .legacy = true },
	[NCR_TYPE_CAMELLIA] = {
		"Camellia", &ncr_secret_family, NCR_KEY_CRYPTS,
		SIZES(256, 128, 256, 64), .max_strength = 256, .legacy = true },
	[NCR_TYPE_RC4] = {
		"RC4", &ncr_secret_family, NCR_KEY_CRYPTS,
		SIZES(128, 40, 2048, 8), .max_strength = 128, .legacy = true },
	[NCR_TYPE_RSA] = {
		"RSA", &ncr_rsa_family, NCR_KEY_CRYPTS | NCR_KEY_SIGNS | NCR_KEY_WRAPS,
		SIZES(2048, NCR_RSA_MIN_BITS, NCR_RSA_MAX_BITS, 1), .max_strength = 192,
		.legacy_below = NEARLY(2048) },
	[NCR_TYPE_EC_P256] = EC("P-256", 256, 128),
	[NCR_TYPE_EC_P384] = EC("P-384", 384, 192),
	[NCR_TYPE_EC_P521] = EC("P-521", 521, 256),
	[NCR_TYPE_ED25519] = {
		"Ed25519", &ncr_ed25519_family, NCR_KEY_SIGNS,
		.bits = 255, .max_strength = 128 },
	[NCR_TYPE_X25519] = {
		"X25519", &ncr_x25519_family, NCR_KEY_DERIVE,
		.bits = 255, .max_strength = 128 },
	[NCR_TYPE_DSA] = {
		"DSA", &ncr_dsa_family, NCR_KEY_SIGNS,
		SIZES(2048, 1024, 3072, 1024), .max_strength = 128, .legacy = true },
	[NCR_TYPE_DH_FFDHE2048] = DH("ffdhe2048", ncr_ffdhe2048, 112),
	[NCR_TYPE_DH_FFDHE3072] = DH("ffdhe3072", ncr_ffdhe3072, 128),
	[NCR_TYPE_DH_FFDHE4096] = DH("ffdhe4096", ncr_ffdhe4096, 152),
	[NCR_TYPE_DH_MODP2048] = DH("modp2048", ncr_modp2048, 112),
	[NCR_TYPE_DH_MODP3072] = DH("modp3072", ncr_modp3072, 128),
	[NCR_TYPE_DH_MODP4096] = DH("modp4096", ncr_modp4096, 152),
	[NCR_TYPE_ML_DSA_44] = LATTICE("ML-DSA-44", ncr_mldsa44, SIGNS, 1312, 128),
	[NCR_TYPE_ML_DSA_65] = LATTICE("ML-DSA-65", ncr_mldsa65, SIGNS, 1952, 192),
	[NCR_TYPE_ML_DSA_87] = LATTICE("ML-DSA-87", ncr_mldsa87, SIGNS, 2592, 256),
	[NCR_TYPE_ML_KEM_768] = LATTICE("ML-KEM-768", ncr_mlkem768, ENCAPSULATES, 1184, 192),
	[NCR_TYPE_ML_KEM_1024] = LATTICE("ML-KEM-1024", ncr_mlkem1024, ENCAPSULATES, 1568, 256),
};

const struct ncr_key_type *ncr_key_type_get(enum ncr_type id)
{
	return &types[array_index_nospec(id, ARRAY_SIZE(types))];
}

enum ncr_type ncr_key_type_id(const struct ncr_key_type *type)
{
	return type - types;
}

static const struct ncr_key_type *find_group(struct ncr_request *req,
					     const struct ncr_attrs *attrs)
{
	struct ncr_bytes p = ncr_attr_number(attrs, NCR_ATTR_DOMAIN_P);
	const struct ncr_key_type *type;

	for (type = types; type < types + ARRAY_SIZE(types); type++) {
		if (type->prime && type->bits == 8 * p.len && !memcmp(type->prime, p.data, p.len))
			return type;
	}
	return ERR_PTR(ncr_fail(req, -ENOPKG,
				"the prime is not that of a group of RFC 7919 or RFC 3526"));
}

const struct ncr_key_type *ncr_key_type_find(struct ncr_request *req,
					     const struct ncr_attrs *attrs)
{
	u32 id = ncr_attr_u32(attrs, NCR_ATTR_TYPE, 0);

	if (id == NCR_TYPE_DH)
		return find_group(req, attrs);
	if (id >= ARRAY_SIZE(types) || !ncr_key_type_get(id)->name)
		return ERR_PTR(ncr_fail(req, -ENOPKG, "key type %u is unknown", id));
	return ncr_key_type_get(id);
}

int ncr_key_type_check_bits(struct ncr_request *req, const struct ncr_key_type *type, u32 bits)
{
	if (bits == type->bits)
		return 0;
	if (!type->step)
		return ncr_fail(req, -ENOPKG, "%s keys have %u bits, not %u", type->name,
				type->bits, bits);
	if (bits >= type->min_bits && bits <= type->max_bits && !(bits % type->step))
		return 0;
	if (type->step == 1)
		return ncr_fail(req, -ENOPKG, "%s keys of %u bits are not supported: use %u to %u",
				type->name, bits, type->legacy_below, type->max_bits);
	return ncr_fail(req, -ENOPKG,
			"%s keys of %u bits are not supported: use %u to %u, in steps of %u",
			type->name, bits, type->min_bits, type->max_bits, type->step);
}

/* The work of the best known attack, as NIST SP 800-57 reckons it. */
unsigned int ncr_key_type_strength(const struct ncr_key_type *type, u32 bits)
{
	if (!ncr_key_type_is_pair(type))
		return min_t(u32, bits, type->max_strength);
	if (!type->step || bits >= NEARLY(7680))
		return type->max_strength;
	if (bits >= NEARLY(4096))
		return 152;
	return bits >= NEARLY(3072) ? 128 : bits >= NEARLY(2048) ? 112 : 80;
}
