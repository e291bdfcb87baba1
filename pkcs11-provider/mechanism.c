// SPDX-License-Identifier: LGPL-2.1-or-later
/* Every mechanism, and the kernel's algorithm behind it. */
#include "module.h"
#include "parameter.h"

#define SIGN	(CKF_SIGN | CKF_VERIFY)
#define CRYPT	(CKF_ENCRYPT | CKF_DECRYPT)
#define WRAP	(CKF_WRAP | CKF_UNWRAP)
#define MAKE	(CKF_GENERATE | CKF_GENERATE_KEY_PAIR)

#define ROW(name, flags, types, algorithm, parse) \
	{ CKM_##name, flags, types, NCR_ALG_##algorithm, 0, parse }
#define HASHED(name, flags, types, algorithm, hash, parse) \
	{ CKM_##name, flags, types, NCR_ALG_##algorithm, NCR_HASH_##hash, parse }
#define KEY_GEN(name, types) { CKM_##name, CKF_GENERATE, types, 0, 0, NULL }
#define PAIR_GEN(name, types) { CKM_##name, CKF_GENERATE_KEY_PAIR, types, 0, 0, NULL }

/* These make a row for each hash. The standard spells SHA-1 in two ways. */
#define STRONG_HASHES(row) \
	row(SHA256), row(SHA384), row(SHA512), row(SHA224), \
	row(SHA3_224), row(SHA3_256), row(SHA3_384), row(SHA3_512)
#define PKCS1(hash)	HASHED(hash##_RSA_PKCS, SIGN, TYPE(RSA), RSA_PKCS1, hash, NULL)
#define PSS(hash)	HASHED(hash##_RSA_PKCS_PSS, SIGN, TYPE(RSA), RSA_PSS, hash, parameter_pss)
#define ECDSA(hash)	HASHED(ECDSA_##hash, SIGN, TYPES_EC, ECDSA, hash, NULL)
#define DSA(hash)	HASHED(DSA_##hash, SIGN, TYPE(DSA), DSA, hash, NULL)
#define KEYLESS(name, hash) \
	HASHED(name, CKF_DIGEST, 0, DIGEST, hash, NULL)
#define KEYED(name, hash) \
	HASHED(name##_HMAC, SIGN, TYPE(GENERIC), HMAC, hash, NULL), \
	HASHED(name##_HMAC_GENERAL, SIGN, TYPE(GENERIC), HMAC, hash, parameter_mac)
#define DIGEST(hash)	KEYLESS(hash, hash)
#define HMAC(hash)	KEYED(hash, hash)

#define BLOCK_MODES(cipher) \
	ROW(cipher##_ECB, CRYPT, TYPE(cipher), cipher##_ECB, NULL), \
	ROW(cipher##_CBC, CRYPT, TYPE(cipher), cipher##_CBC, parameter_iv), \
	ROW(cipher##_CBC_PAD, CRYPT, TYPE(cipher), cipher##_CBC_PAD, parameter_iv)

/* Searched in order, so what servers sign with comes first. Rows of one type are adjacent. */
static const struct mechanism mechanisms[] = {
	ROW(ECDSA,		SIGN,	TYPES_EC,	ECDSA,		NULL),
	ROW(RSA_PKCS_PSS,	SIGN,	TYPE(RSA),	RSA_PSS,	parameter_pss),
	ROW(EDDSA,		SIGN,	TYPE(ED25519),	ED25519,	parameter_eddsa),
	/* Not in the standard, but p11tool generates with it. */
	PAIR_GEN(EDDSA,		TYPE(ED25519)),
	ROW(ML_DSA,		SIGN,	TYPES_ML_DSA,	ML_DSA,		parameter_ml_dsa),
	ROW(RSA_PKCS,		SIGN,	TYPE(RSA),	RSA_PKCS1,	NULL),
	ROW(RSA_PKCS,		CRYPT,	TYPE(RSA),	RSA_PKCS1_CRYPT, NULL),
	ROW(RSA_PKCS_OAEP,	CRYPT | WRAP, TYPE(RSA), RSA_OAEP,	parameter_oaep),

	BLOCK_MODES(AES),
	ROW(AES_CTR,		CRYPT,	TYPE(AES),	AES_CTR,	parameter_ctr),
	ROW(AES_GCM,		CRYPT,	TYPE(AES),	AES_GCM,	parameter_gcm),
	ROW(CHACHA20_POLY1305,	CRYPT,	TYPE(CHACHA20),	CHACHA20_POLY1305, parameter_chacha20),

	STRONG_HASHES(PKCS1),	PKCS1(SHA1),	PKCS1(MD5),
	STRONG_HASHES(PSS),	PSS(SHA1),
	STRONG_HASHES(ECDSA),	ECDSA(SHA1),
	STRONG_HASHES(DIGEST),	KEYLESS(SHA_1, SHA1),	DIGEST(MD5),
	STRONG_HASHES(HMAC),	KEYED(SHA_1, SHA1),	HMAC(MD5),
	ROW(AES_CMAC,		SIGN,	TYPE(AES),	AES_CMAC,	NULL),
	ROW(AES_CMAC_GENERAL,	SIGN,	TYPE(AES),	AES_CMAC,	parameter_mac),

	ROW(ECDH1_DERIVE,	CKF_DERIVE, TYPES_EC | TYPE(X25519), ECDH, parameter_ecdh),
	/* The NIST curves' cofactor is one. */
	ROW(ECDH1_COFACTOR_DERIVE, CKF_DERIVE, TYPES_EC, ECDH,		parameter_ecdh),
	ROW(DH_PKCS_DERIVE,	CKF_DERIVE, TYPES_DH,	DH,		parameter_dh),
	ROW(HKDF_DERIVE,	CKF_DERIVE, TYPE(GENERIC), HKDF,	parameter_hkdf),
	ROW(ML_KEM,		CKF_ENCAPSULATE, TYPES_ML_KEM, ML_KEM_ENCAPSULATE, NULL),
	ROW(ML_KEM,		CKF_DECAPSULATE, TYPES_ML_KEM, ML_KEM_DECAPSULATE, NULL),

	ROW(AES_KEY_WRAP,	WRAP,	TYPE(AES),	AES_KW,		parameter_wrap_iv),
	ROW(AES_KEY_WRAP_KWP,	WRAP,	TYPE(AES),	AES_KWP,	NULL),
	/* The standard leaves this one's padding unclear. SoftHSM takes it for RFC 5649. */
	ROW(AES_KEY_WRAP_PAD,	WRAP,	TYPE(AES),	AES_KWP,	NULL),
	ROW(RSA_AES_KEY_WRAP,	CKF_UNWRAP, TYPE(RSA),	RSA_OAEP,	parameter_rsa_aes),

	BLOCK_MODES(DES3),
	ROW(NCR_DES3_CTR,	CRYPT,	TYPE(DES3),	DES3_CTR,	parameter_iv),
	BLOCK_MODES(CAMELLIA),
	ROW(CAMELLIA_CTR,	CRYPT,	TYPE(CAMELLIA),	CAMELLIA_CTR,	parameter_ctr),
	ROW(RC4,		CRYPT,	TYPE(RC4),	RC4,		NULL),
	ROW(DSA,		SIGN,	TYPE(DSA),	DSA,		NULL),
	STRONG_HASHES(DSA),	DSA(SHA1),

	KEY_GEN(HKDF_KEY_GEN,			TYPE(GENERIC)),
	KEY_GEN(GENERIC_SECRET_KEY_GEN,		TYPE(GENERIC)),
	KEY_GEN(AES_KEY_GEN,			TYPE(AES)),
	KEY_GEN(CHACHA20_KEY_GEN,		TYPE(CHACHA20)),
	KEY_GEN(DES3_KEY_GEN,			TYPE(DES3)),
	KEY_GEN(CAMELLIA_KEY_GEN,		TYPE(CAMELLIA)),
	KEY_GEN(RC4_KEY_GEN,			TYPE(RC4)),
	PAIR_GEN(RSA_PKCS_KEY_PAIR_GEN,		TYPE(RSA)),
	PAIR_GEN(EC_KEY_PAIR_GEN,		TYPES_EC),
	PAIR_GEN(EC_EDWARDS_KEY_PAIR_GEN,	TYPE(ED25519)),
	PAIR_GEN(EC_MONTGOMERY_KEY_PAIR_GEN,	TYPE(X25519)),
	PAIR_GEN(ML_DSA_KEY_PAIR_GEN,		TYPES_ML_DSA),
	PAIR_GEN(ML_KEM_KEY_PAIR_GEN,		TYPES_ML_KEM),
	PAIR_GEN(DH_PKCS_KEY_PAIR_GEN,		TYPES_DH),
	PAIR_GEN(DSA_KEY_PAIR_GEN,		TYPE(DSA)),
};

_Static_assert(ARRAY_SIZE(mechanisms) <= MAX_MECHANISMS, "raise MAX_MECHANISMS");

#define for_each_mechanism(row) \
	for (const struct mechanism *row = mechanisms; \
	     (row) < mechanisms + ARRAY_SIZE(mechanisms); (row)++)

static bool is_legacy(const struct mechanism *row)
{
	return (row->types & TYPES_LEGACY) || row->hash == NCR_HASH_MD5 ||
	       (row->hash == NCR_HASH_SHA1 && (row->types & ~TYPES_SECRET));
}

bool mechanism_legacy_on(void)
{
	struct ncr_params *status scoped_params = NULL;

	return !ncr_status(module_ncr(), &status) && ncr_params_get_u32(status, NCR_ATTR_LEGACY);
}

static size_t mechanism_append(CK_MECHANISM_TYPE *list, size_t count, const struct mechanism *row)
{
	if (!count || list[count - 1] != row->type)
		list[count++] = row->type;
	return count;
}

size_t mechanism_list(CK_MECHANISM_TYPE list[MAX_MECHANISMS])
{
	bool legacy_on = mechanism_legacy_on();
	size_t count = 0;

	for_each_mechanism(row) {
		if (legacy_on || !is_legacy(row))
			count = mechanism_append(list, count, row);
	}
	return count;
}

bool mechanism_within_limits(const struct mechanism *mechanism, const struct object *key)
{
	struct ncr_rsa_pss pss;

	if (key->type != NCR_TYPE_RSA || !ncr_params_get_pss(key->info, &pss))
		return true;
	return mechanism->algorithm == NCR_ALG_RSA_PSS &&
	       (!pss.hash || !mechanism->hash || mechanism->hash == pss.hash);
}

size_t mechanism_list_for(const struct object *key, CK_MECHANISM_TYPE list[MAX_MECHANISMS])
{
	size_t count = 0;

	for_each_mechanism(row) {
		if ((row->types & BIT(key->type)) && !(row->flags & MAKE) &&
		    mechanism_within_limits(row, key))
			count = mechanism_append(list, count, row);
	}
	return count;
}

static void describe_keys(const struct mechanism *row, CK_MECHANISM_INFO *info)
{
	const struct key_type *type = key_type_among(row->types);
	CK_ULONG unit;

	if (!type)
		return;
	unit = type->sized_in_bytes && row->type != CKM_GENERIC_SECRET_KEY_GEN ? 8 : 1;
	info->ulMinKeySize = type->min_bits / unit;
	info->ulMaxKeySize = type->max_bits / unit;
	if (row->types == TYPE(RSA) && mechanism_legacy_on())
		info->ulMinKeySize = LEGACY_RSA_BITS;
	if (row->types & TYPES_EC)
		info->flags |= CKF_EC_F_P | CKF_EC_NAMEDCURVE | CKF_EC_UNCOMPRESS;
	if (row->types & TYPES_25519) {
		info->ulMinKeySize = key_type_among(TYPES_25519)->min_bits;
		info->flags |= CKF_EC_F_P | CKF_EC_NAMEDCURVE | CKF_EC_CURVENAME;
	}
}

CK_RV mechanism_describe(CK_MECHANISM_TYPE type, CK_MECHANISM_INFO *info)
{
	*info = (CK_MECHANISM_INFO){};
	for_each_mechanism(row) {
		if (row->type == type && (!is_legacy(row) || mechanism_legacy_on())) {
			info->flags |= row->flags;
			describe_keys(row, info);
		}
	}
	return info->flags ? CKR_OK : CKR_MECHANISM_INVALID;
}

CK_RV mechanism_find(const CK_MECHANISM *given, CK_FLAGS function,
		     const struct mechanism **mechanism)
{
	if (!given)
		return CKR_ARGUMENTS_BAD;
	for_each_mechanism(row) {
		if (row->type != given->mechanism || !(row->flags & function))
			continue;
		if (is_legacy(row) && !mechanism_legacy_on())
			break;
		*mechanism = row;
		return CKR_OK;
	}
	return CKR_MECHANISM_INVALID;
}
