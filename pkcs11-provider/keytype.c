// SPDX-License-Identifier: LGPL-2.1-or-later
#include "keytype.h"

#define IN_BITS		false
#define IN_BYTES	true

#define ROW(id, generator, types, min, max, unit, ...) \
	{ id, CKM_##generator, types, { __VA_ARGS__ }, min, max, unit }
#define HMAC(id) \
	ROW(id, GENERIC_SECRET_KEY_GEN, TYPE(GENERIC), 128, 8192, IN_BYTES, USE_SIGN, USE_DERIVE)

static const struct key_type key_types[] = {
	ROW(CKK_RSA, RSA_PKCS_KEY_PAIR_GEN, TYPE(RSA), 2040, 8192, IN_BITS,
	    USE_SIGN, USE_CRYPT, USE_WRAP),
	ROW(CKK_EC, EC_KEY_PAIR_GEN, TYPES_EC, 256, 521, IN_BITS, USE_SIGN, USE_DERIVE),
	ROW(CKK_EC_EDWARDS, EC_EDWARDS_KEY_PAIR_GEN, TYPE(ED25519), 255, 255, IN_BITS, USE_SIGN),
	ROW(CKK_EC_MONTGOMERY, EC_MONTGOMERY_KEY_PAIR_GEN, TYPE(X25519), 255, 255, IN_BITS,
	    USE_DERIVE),
	ROW(CKK_ML_DSA, ML_DSA_KEY_PAIR_GEN, TYPES_ML_DSA, 8 * 1312UL, 8 * 2592UL, IN_BYTES, USE_SIGN),
	ROW(CKK_ML_KEM, ML_KEM_KEY_PAIR_GEN, TYPES_ML_KEM, 8 * 1184UL, 8 * 1568UL, IN_BYTES, USE_KEM),
	ROW(CKK_DH, DH_PKCS_KEY_PAIR_GEN, TYPES_DH, 2048, 4096, IN_BITS, USE_DERIVE),
	ROW(CKK_DSA, DSA_KEY_PAIR_GEN, TYPE(DSA), 1024, 3072, IN_BITS, USE_SIGN),
	ROW(CKK_AES, AES_KEY_GEN, TYPE(AES), 128, 256, IN_BYTES, USE_CRYPT, USE_SIGN, USE_WRAP),
	ROW(CKK_CHACHA20, CHACHA20_KEY_GEN, TYPE(CHACHA20), 256, 256, IN_BITS, USE_CRYPT),
	ROW(CKK_DES3, DES3_KEY_GEN, TYPE(DES3), 192, 192, IN_BYTES, USE_CRYPT),
	ROW(CKK_CAMELLIA, CAMELLIA_KEY_GEN, TYPE(CAMELLIA), 128, 256, IN_BYTES, USE_CRYPT),
	ROW(CKK_RC4, RC4_KEY_GEN, TYPE(RC4), 128, 2048, IN_BITS, USE_CRYPT),
	HMAC(CKK_GENERIC_SECRET),
	ROW(CKK_HKDF, HKDF_KEY_GEN, TYPE(GENERIC), 128, 8192, IN_BYTES, USE_DERIVE, USE_SIGN),
	HMAC(CKK_MD5_HMAC),
	HMAC(CKK_SHA_1_HMAC),
	HMAC(CKK_SHA224_HMAC),
	HMAC(CKK_SHA256_HMAC),
	HMAC(CKK_SHA384_HMAC),
	HMAC(CKK_SHA512_HMAC),
	HMAC(CKK_SHA3_224_HMAC),
	HMAC(CKK_SHA3_256_HMAC),
	HMAC(CKK_SHA3_384_HMAC),
	HMAC(CKK_SHA3_512_HMAC),
};

static const struct parameter_set parameter_sets[] = {
	{ NCR_TYPE_ML_DSA_44, CKP_ML_DSA_44, 2420 },
	{ NCR_TYPE_ML_DSA_65, CKP_ML_DSA_65, 3309 },
	{ NCR_TYPE_ML_DSA_87, CKP_ML_DSA_87, 4627 },
	{ NCR_TYPE_ML_KEM_768, CKP_ML_KEM_768, 1088 },
	{ NCR_TYPE_ML_KEM_1024, CKP_ML_KEM_1024, 1568 },
};

const struct key_type *key_type_by_id(CK_KEY_TYPE id)
{
	for (size_t i = 0; i < ARRAY_SIZE(key_types); i++) {
		if (key_types[i].id == id)
			return &key_types[i];
	}
	return NULL;
}

const struct key_type *key_type_among(uint32_t types)
{
	for (size_t i = 0; i < ARRAY_SIZE(key_types); i++) {
		if (key_types[i].types & types)
			return &key_types[i];
	}
	return NULL;
}

const struct key_type *key_type_made_by(CK_MECHANISM_TYPE generator)
{
	for (size_t i = 0; i < ARRAY_SIZE(key_types); i++) {
		if (key_types[i].generator == generator)
			return &key_types[i];
	}
	return NULL;
}

enum ncr_type key_type_first(const struct key_type *type)
{
	return __builtin_ctz(type->types);
}

const struct parameter_set *parameter_set_of(enum ncr_type type)
{
	for (size_t i = 0; i < ARRAY_SIZE(parameter_sets); i++) {
		if (parameter_sets[i].type == type)
			return &parameter_sets[i];
	}
	return NULL;
}

const struct parameter_set *parameter_set_by_id(uint32_t types, CK_ULONG id)
{
	for (size_t i = 0; i < ARRAY_SIZE(parameter_sets); i++) {
		if ((types & BIT(parameter_sets[i].type)) && parameter_sets[i].id == id)
			return &parameter_sets[i];
	}
	return NULL;
}
