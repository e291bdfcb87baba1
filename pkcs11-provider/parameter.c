// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Mechanisms' parameters. The kernel checks them again, but it sees a single-part
 * operation only at its end, and the standard reports a bad parameter at the start.
 */
#include <string.h>

#include "curve.h"
#include "parameter.h"

#define AES_BLOCK	16
#define WRAP_IV		8
#define DES3_BLOCK	8
#define MIN_MAC		8
#define MIN_GCM_TAG	12
#define CHACHA20_NONCE	12UL

static const struct hash {
	CK_MECHANISM_TYPE mechanism;
	CK_RSA_PKCS_MGF_TYPE mgf;
	size_t size;
} hashes[] = {
	[NCR_HASH_MD5] =	{ CKM_MD5,	0,			16 },
	[NCR_HASH_SHA1] =	{ CKM_SHA_1,	CKG_MGF1_SHA1,		20 },
	[NCR_HASH_SHA224] =	{ CKM_SHA224,	CKG_MGF1_SHA224,	28 },
	[NCR_HASH_SHA256] =	{ CKM_SHA256,	CKG_MGF1_SHA256,	32 },
	[NCR_HASH_SHA384] =	{ CKM_SHA384,	CKG_MGF1_SHA384,	48 },
	[NCR_HASH_SHA512] =	{ CKM_SHA512,	CKG_MGF1_SHA512,	64 },
	[NCR_HASH_SHA3_224] =	{ CKM_SHA3_224,	CKG_MGF1_SHA3_224,	28 },
	[NCR_HASH_SHA3_256] =	{ CKM_SHA3_256,	CKG_MGF1_SHA3_256,	32 },
	[NCR_HASH_SHA3_384] =	{ CKM_SHA3_384,	CKG_MGF1_SHA3_384,	48 },
	[NCR_HASH_SHA3_512] =	{ CKM_SHA3_512,	CKG_MGF1_SHA3_512,	64 },
};

/* Copies the parameter, which need not be aligned, if it has the size of *@out. */
#define read_struct(parameter, out) \
	((parameter)->len == sizeof(*(out)) && memcpy(out, (parameter)->data, sizeof(*(out))))

/* Sets NCR_ATTR_HASH or NCR_ATTR_MGF_HASH from the standard's number for it. Zero if unknown. */
static enum ncr_hash set_hash(struct ncr_params *params, enum ncr_attr attr, CK_ULONG id)
{
	for (enum ncr_hash hash = NCR_HASH_SHA1; hash < ARRAY_SIZE(hashes); hash++) {
		if (id == (attr == NCR_ATTR_HASH ? hashes[hash].mechanism : hashes[hash].mgf)) {
			ncr_params_set_u32(params, attr, hash);
			return hash;
		}
	}
	return 0;
}

/* Leaves the attribute out if it is empty. */
static bool set_bytes(struct ncr_params *params, enum ncr_attr attr, const void *data,
		      CK_ULONG len, size_t max)
{
	if ((!data && len) || len > max)
		return false;
	if (len)
		ncr_params_set(params, attr, data, len);
	return true;
}

static size_t key_size(const struct object *key)
{
	return (ncr_params_get_u32(key->info, NCR_ATTR_BITS) + 7) / 8;
}

size_t parameter_signature_size(const struct ncr_params *params, const struct object *key)
{
	size_t len = 0;

	if (key->type == NCR_TYPE_RSA)
		return key_size(key);
	if (BIT(key->type) & TYPES_CURVE)
		return 2 * key_size(key);
	if (BIT(key->type) & TYPES_ML_DSA)
		return parameter_set_of(key->type)->output_size;
	if (key->type == NCR_TYPE_DSA)
		return ncr_params_get(key->info, NCR_ATTR_DOMAIN_Q, &len) ? 2 * len : 0;
	return ncr_params_get_u32(params, NCR_ATTR_TAG_LEN) ?:
	       hashes[ncr_params_get_u32(params, NCR_ATTR_HASH)].size ?: AES_BLOCK;
}

static bool within_pss_limits(const struct parameter *parameter)
{
	const struct ncr_params *params = parameter->params;
	struct ncr_rsa_pss pss;

	ncr_params_get_pss(parameter->key->info, &pss);
	return !pss.hash || (ncr_params_get_u32(params, NCR_ATTR_HASH) == pss.hash &&
			     ncr_params_get_u32(params, NCR_ATTR_MGF_HASH) == pss.mgf_hash &&
			     ncr_params_get_u32(params, NCR_ATTR_SALT_LEN) >= pss.salt_len);
}

bool parameter_pss(const struct parameter *parameter)
{
	/* The encoded message has one bit less than the modulus. */
	size_t encoded_size = (ncr_params_get_u32(parameter->key->info, NCR_ATTR_BITS) + 6) / 8;
	enum ncr_hash hash, fixed = parameter->mechanism->hash;
	struct ncr_params *params = parameter->params;
	CK_RSA_PKCS_PSS_PARAMS pss;

	if (!read_struct(parameter, &pss))
		return false;
	hash = set_hash(params, NCR_ATTR_HASH, pss.hashAlg);
	if (!hash || (fixed && hash != fixed) || !set_hash(params, NCR_ATTR_MGF_HASH, pss.mgf))
		return false;
	if (hash == NCR_HASH_SHA1 && !mechanism_legacy_on())
		return false;
	ncr_params_set_u32(params, NCR_ATTR_PREHASHED, !fixed);
	ncr_params_set_u32(params, NCR_ATTR_SALT_LEN, pss.sLen);
	return pss.sLen <= encoded_size - hashes[hash].size - 2 && within_pss_limits(parameter);
}

bool parameter_oaep(const struct parameter *parameter)
{
	struct ncr_params *params = parameter->params;
	CK_RSA_PKCS_OAEP_PARAMS oaep;

	/* Several programs leave the source zero when they have no label. */
	return read_struct(parameter, &oaep) &&
	       (oaep.source == CKZ_DATA_SPECIFIED || (!oaep.source && !oaep.ulSourceDataLen)) &&
	       set_hash(params, NCR_ATTR_HASH, oaep.hashAlg) &&
	       set_hash(params, NCR_ATTR_MGF_HASH, oaep.mgf) &&
	       set_bytes(params, NCR_ATTR_LABEL, oaep.pSourceData, oaep.ulSourceDataLen,
			 NCR_MAX_CONTEXT);
}

bool parameter_rsa_aes(const struct parameter *parameter)
{
	struct parameter inner = *parameter;
	struct rsa_aes_params wrap;

	if (!read_struct(parameter, &wrap) || !wrap.oaep)
		return false;
	inner.data = wrap.oaep;
	inner.len = sizeof(*wrap.oaep);
	return (wrap.aes_bits == 128 || wrap.aes_bits == 192 || wrap.aes_bits == 256) &&
	       parameter_oaep(&inner);
}

/* Only pure Ed25519, which may be asked for in so many words. */
bool parameter_eddsa(const struct parameter *parameter)
{
	struct eddsa_params eddsa;

	return !parameter->len ||
	       (read_struct(parameter, &eddsa) && !eddsa.prehashed && !eddsa.context_len);
}

/* Signatures are always hedged. Whoever demands deterministic ones is refused. */
bool parameter_ml_dsa(const struct parameter *parameter)
{
	struct sign_context_params given;

	return !parameter->len ||
	       (read_struct(parameter, &given) &&
		(given.hedging == CKH_HEDGE_PREFERRED || given.hedging == CKH_HEDGE_REQUIRED) &&
		set_bytes(parameter->params, NCR_ATTR_LABEL, given.context, given.context_len,
			  NCR_MAX_ML_DSA_CONTEXT));
}

bool parameter_mac(const struct parameter *parameter)
{
	CK_ULONG len;

	if (!read_struct(parameter, &len) || len < MIN_MAC ||
	    len > parameter_signature_size(parameter->params, parameter->key))
		return false;
	ncr_params_set_u32(parameter->params, NCR_ATTR_TAG_LEN, len);
	return true;
}

bool parameter_iv(const struct parameter *parameter)
{
	size_t block = parameter->key->type == NCR_TYPE_DES3 ? DES3_BLOCK : AES_BLOCK;

	return parameter->len == block &&
	       set_bytes(parameter->params, NCR_ATTR_IV, parameter->data, block, block);
}

bool parameter_wrap_iv(const struct parameter *parameter)
{
	return !parameter->len ||
	       (parameter->len == WRAP_IV && set_bytes(parameter->params, NCR_ATTR_IV, parameter->data,
						       WRAP_IV, WRAP_IV));
}

/* Camellia's structure is the same as AES's. */
bool parameter_ctr(const struct parameter *parameter)
{
	CK_AES_CTR_PARAMS ctr;

	if (!read_struct(parameter, &ctr) || !ctr.ulCounterBits ||
	    ctr.ulCounterBits > 8 * sizeof(ctr.cb))
		return false;
	ncr_params_set_u32(parameter->params, NCR_ATTR_COUNTER_BITS, ctr.ulCounterBits);
	ncr_params_set(parameter->params, NCR_ATTR_IV, ctr.cb, sizeof(ctr.cb));
	return true;
}

bool parameter_gcm(const struct parameter *parameter)
{
	struct ncr_params *params = parameter->params;
	struct short_gcm_params gcm;
	CK_GCM_PARAMS full;

	if (read_struct(parameter, &full))
		gcm = (struct short_gcm_params){ full.pIv, full.ulIvLen, full.pAAD, full.ulAADLen,
						 full.ulTagBits };
	else if (!read_struct(parameter, &gcm))
		return false;
	if (gcm.tag_size_bits % 8 || gcm.tag_size_bits / 8 < MIN_GCM_TAG ||
	    gcm.tag_size_bits / 8 > AES_BLOCK || !gcm.iv_size)
		return false;
	ncr_params_set_u32(params, NCR_ATTR_TAG_LEN, gcm.tag_size_bits / 8);
	return set_bytes(params, NCR_ATTR_IV, gcm.iv, gcm.iv_size, NCR_MAX_VALUE) &&
	       set_bytes(params, NCR_ATTR_AAD, gcm.aad, gcm.aad_size, NCR_MAX_BUFFER);
}

/* Programs disagree on whether the nonce is measured in bytes or in bits. */
bool parameter_chacha20(const struct parameter *parameter)
{
	struct ncr_params *params = parameter->params;
	struct chacha20_poly1305_params aead;

	return read_struct(parameter, &aead) &&
	       (aead.nonce_size == CHACHA20_NONCE || aead.nonce_size == 8 * CHACHA20_NONCE) &&
	       set_bytes(params, NCR_ATTR_IV, aead.nonce, CHACHA20_NONCE, CHACHA20_NONCE) &&
	       set_bytes(params, NCR_ATTR_AAD, aead.aad, aead.aad_size, NCR_MAX_BUFFER);
}

bool parameter_dh(const struct parameter *parameter)
{
	return parameter->len && set_bytes(parameter->params, NCR_ATTR_PEER, parameter->data,
					   parameter->len, NCR_MAX_VALUE);
}

bool parameter_ecdh(const struct parameter *parameter)
{
	enum ncr_type type = parameter->key->type;
	CK_ECDH1_DERIVE_PARAMS ecdh;

	if (type == NCR_TYPE_X25519)
		ncr_params_set_u32(parameter->params, NCR_ATTR_ALGORITHM, NCR_ALG_X25519);
	return read_struct(parameter, &ecdh) && ecdh.kdf == CKD_NULL && !ecdh.ulSharedDataLen &&
	       ecdh.pPublicData &&
	       curve_set_point(parameter->params, NCR_ATTR_PEER, type, ecdh.pPublicData,
			       ecdh.ulPublicDataLen);
}

static bool set_salt(struct ncr_params *params, const struct hkdf_params *hkdf)
{
	return hkdf->salt_type == CKF_HKDF_SALT_NULL ||
	       (hkdf->salt_type == CKF_HKDF_SALT_DATA &&
		set_bytes(params, NCR_ATTR_SALT, hkdf->salt, hkdf->salt_size, NCR_MAX_CONTEXT));
}

bool parameter_hkdf(const struct parameter *parameter)
{
	struct ncr_params *params = parameter->params;
	struct hkdf_params hkdf;

	if (!read_struct(parameter, &hkdf) || (!hkdf.extract && !hkdf.expand))
		return false;
	if (!hkdf.extract || !hkdf.expand)
		ncr_params_set_u32(params, NCR_ATTR_ALGORITHM,
				   hkdf.extract ? NCR_ALG_HKDF_EXTRACT : NCR_ALG_HKDF_EXPAND);
	return set_hash(params, NCR_ATTR_HASH, hkdf.hash) &&
	       (!hkdf.extract || set_salt(params, &hkdf)) &&
	       (!hkdf.expand ||
		set_bytes(params, NCR_ATTR_INFO, hkdf.info, hkdf.info_size, NCR_MAX_CONTEXT));
}
