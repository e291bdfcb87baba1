/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_KEYTYPE_H
#define NCR_PKCS11_KEYTYPE_H

#include <ncr/ncr.h>

#include "cryptoki.h"

/* Sets of enum ncr_type. */
#define TYPE(name)	BIT(NCR_TYPE_##name)
#define TYPES_EC	(TYPE(EC_P256) | TYPE(EC_P384) | TYPE(EC_P521))
#define TYPES_25519	(TYPE(ED25519) | TYPE(X25519))
#define TYPES_CURVE	(TYPES_EC | TYPES_25519)
#define TYPES_DH	(TYPE(DH) | TYPE(DH_FFDHE2048) | TYPE(DH_FFDHE3072) | TYPE(DH_FFDHE4096) | \
			 TYPE(DH_MODP2048) | TYPE(DH_MODP3072) | TYPE(DH_MODP4096))
#define TYPES_ML_DSA	(TYPE(ML_DSA_44) | TYPE(ML_DSA_65) | TYPE(ML_DSA_87))
#define TYPES_ML_KEM	(TYPE(ML_KEM_768) | TYPE(ML_KEM_1024))
#define TYPES_LATTICE	(TYPES_ML_DSA | TYPES_ML_KEM)
#define TYPES_LEGACY	(TYPE(DES3) | TYPE(CAMELLIA) | TYPE(RC4) | TYPE(DSA))
#define TYPES_SECRET	(TYPE(GENERIC) | TYPE(AES) | TYPE(CHACHA20) | TYPE(DES3) | \
			 TYPE(CAMELLIA) | TYPE(RC4))

/* The kernel's groups of operation flags. */
#define USE_CRYPT	(NCR_KEY_ENCRYPT | NCR_KEY_DECRYPT)
#define USE_SIGN	(NCR_KEY_SIGN | NCR_KEY_VERIFY)
#define USE_DERIVE	NCR_KEY_DERIVE
#define USE_WRAP	(NCR_KEY_WRAP | NCR_KEY_UNWRAP)
#define USE_KEM		(NCR_KEY_ENCAPSULATE | NCR_KEY_DECAPSULATE)
#define USE_ANY		(USE_CRYPT | USE_SIGN | USE_DERIVE | USE_WRAP | USE_KEM)
#define USE_PUBLIC	(NCR_KEY_ENCRYPT | NCR_KEY_VERIFY | NCR_KEY_WRAP | NCR_KEY_ENCAPSULATE)

#define MAX_USE_GROUPS	3
#define LEGACY_RSA_BITS	1024

struct key_type {
	CK_KEY_TYPE id;
	CK_MECHANISM_TYPE generator;
	uint32_t types;			/* the kernel's types that it stands for */
	uint32_t uses[MAX_USE_GROUPS];	/* the groups that it can serve, the preferred one first */
	CK_ULONG min_bits;
	CK_ULONG max_bits;
	bool sized_in_bytes;		/* in a mechanism's description */
};

/* Each gives the first that fits, or NULL. CKK_GENERIC_SECRET comes before its other names. */
const struct key_type *key_type_by_id(CK_KEY_TYPE id);
const struct key_type *key_type_among(uint32_t types);
const struct key_type *key_type_made_by(CK_MECHANISM_TYPE generator);

/* The first of the kernel's types, which is the one to ask for unless a template says otherwise. */
enum ncr_type key_type_first(const struct key_type *type);

/* What CKA_PARAMETER_SET chooses among the kernel's types for ML-DSA or ML-KEM. */
struct parameter_set {
	enum ncr_type type;
	CK_ULONG id;
	size_t output_size;		/* of a signature or a ciphertext */
};

/* Each gives NULL if there is none. */
const struct parameter_set *parameter_set_of(enum ncr_type type);
const struct parameter_set *parameter_set_by_id(uint32_t types, CK_ULONG id);

#endif /* NCR_PKCS11_KEYTYPE_H */
