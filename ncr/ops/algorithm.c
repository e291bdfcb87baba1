// SPDX-License-Identifier: GPL-2.0-only
/* The table of algorithms. */

#include <linux/nospec.h>

#include "algorithm.h"
#include "base/request.h"
#include "deriver.h"
#include "key/access.h"
#include "key/key.h"
#include "ops.h"
#include "wrapper.h"

#define TYPE(name)	BIT(NCR_TYPE_##name)
#define EC_TYPES	GENMASK(NCR_TYPE_EC_P521, NCR_TYPE_EC_P256)
#define DH_TYPES	GENMASK(NCR_TYPE_DH_MODP4096, NCR_TYPE_DH_FFDHE2048)
#define ML_DSA_TYPES	GENMASK(NCR_TYPE_ML_DSA_87, NCR_TYPE_ML_DSA_44)
#define ML_KEM_TYPES	GENMASK(NCR_TYPE_ML_KEM_1024, NCR_TYPE_ML_KEM_768)
#define HASHING		(ATTR(HASH) | ATTR(PREHASHED))

#define CIPHER(_name, type, _driver, _mode, _required, _optional) {			\
	_name, TYPE(type), _required, _optional, _driver,				\
	.method = &ncr_cipher_method, .mode = &(_mode) }
#define ECB(name, type, cipher) \
	CIPHER(name "-ECB", type, "ecb(" cipher ")", ncr_block_mode, 0, 0)
#define CBC(name, type, cipher) \
	CIPHER(name "-CBC", type, "cbc(" cipher ")", ncr_block_mode, ATTR(IV), 0)
#define CBC_PAD(name, type, cipher) \
	CIPHER(name "-CBC-PAD", type, "cbc(" cipher ")", ncr_padded_mode, ATTR(IV), 0)
#define CTR(name, type, cipher) \
	CIPHER(name "-CTR", type, "ctr(" cipher ")", ncr_ctr_mode, ATTR(IV), ATTR(COUNTER_BITS))

/* An algorithm is legacy if its key or its hash is, or if its mode says so. */
static const struct ncr_algorithm_type algorithms[] = {
	[NCR_ALG_DIGEST] = {
		"a digest", 0, ATTR(HASH), ATTR(INPUT_KEY), .method = &ncr_digest_method },
	[NCR_ALG_HMAC] = {
		"HMAC", TYPE(GENERIC), ATTR(HASH), ATTR(TAG_LEN) | ATTR(INPUT_KEY),
		.method = &ncr_mac_method },
	[NCR_ALG_AES_CMAC] = {
		"AES-CMAC", TYPE(AES), 0, ATTR(TAG_LEN), "cmac(aes)", .method = &ncr_mac_method },

	[NCR_ALG_AES_ECB] = ECB("AES", AES, "aes"),
	[NCR_ALG_AES_CBC] = CBC("AES", AES, "aes"),
	[NCR_ALG_AES_CBC_PAD] = CBC_PAD("AES", AES, "aes"),
	[NCR_ALG_AES_CTR] = CTR("AES", AES, "aes"),
	[NCR_ALG_DES3_ECB] = ECB("3DES", DES3, "des3_ede"),
	[NCR_ALG_DES3_CBC] = CBC("3DES", DES3, "des3_ede"),
	[NCR_ALG_DES3_CBC_PAD] = CBC_PAD("3DES", DES3, "des3_ede"),
	[NCR_ALG_DES3_CTR] = CTR("3DES", DES3, "des3_ede"),
	[NCR_ALG_CAMELLIA_ECB] = ECB("Camellia", CAMELLIA, "camellia"),
	[NCR_ALG_CAMELLIA_CBC] = CBC("Camellia", CAMELLIA, "camellia"),
	[NCR_ALG_CAMELLIA_CBC_PAD] = CBC_PAD("Camellia", CAMELLIA, "camellia"),
	[NCR_ALG_CAMELLIA_CTR] = CTR("Camellia", CAMELLIA, "camellia"),
	[NCR_ALG_RC4] = CIPHER("RC4", RC4, NULL, ncr_rc4_mode, 0, 0),
	[NCR_ALG_NULL] = CIPHER("the null cipher", AES, NULL, ncr_null_mode, 0, 0),

	[NCR_ALG_AES_GCM] = {
		"AES-GCM", TYPE(AES), ATTR(IV), ATTR(AAD) | ATTR(TAG_LEN), "ctr(aes)",
		.method = &ncr_aead_method, .mode = &ncr_gcm_mode },
	[NCR_ALG_CHACHA20_POLY1305] = {
		"ChaCha20-Poly1305", TYPE(CHACHA20), ATTR(IV), ATTR(AAD), "chacha20",
		.method = &ncr_aead_method, .mode = &ncr_chacha_poly_mode },

	[NCR_ALG_RSA_PKCS1] = {
		"RSA PKCS#1 v1.5 signing", TYPE(RSA), 0, HASHING,
		.method = &ncr_signature_method, .signer = &ncr_pkcs1_signer },
	[NCR_ALG_RSA_PSS] = {
		"RSA-PSS", TYPE(RSA), ATTR(HASH), HASHING | ATTR(MGF_HASH) | ATTR(SALT_LEN),
		.method = &ncr_signature_method, .signer = &ncr_pss_signer },
	[NCR_ALG_ECDSA] = {
		"ECDSA", EC_TYPES, 0, HASHING,
		.method = &ncr_signature_method, .signer = &ncr_ecdsa_signer },
	[NCR_ALG_DSA] = {
		"DSA", TYPE(DSA), 0, HASHING,
		.method = &ncr_signature_method, .signer = &ncr_dsa_signer },
	[NCR_ALG_ED25519] = {
		"Ed25519", TYPE(ED25519),
		.method = &ncr_signature_method, .signer = &ncr_ed25519_signer },
	[NCR_ALG_ML_DSA] = {
		"ML-DSA", ML_DSA_TYPES, 0, ATTR(LABEL) | ATTR(PREHASHED),
		.method = &ncr_signature_method, .signer = &ncr_mldsa_signer },

	[NCR_ALG_RSA_PKCS1_CRYPT] = {
		"RSA PKCS#1 v1.5 encryption", TYPE(RSA),
		.method = &ncr_rsa_crypt_method, .padding = &ncr_pkcs1_padding },
	[NCR_ALG_RSA_OAEP] = {
		"RSA-OAEP", TYPE(RSA), ATTR(HASH), ATTR(MGF_HASH) | ATTR(LABEL),
		.method = &ncr_rsa_crypt_method, .padding = &ncr_oaep_padding,
		.wrapper = &ncr_oaep_wrapper },

	[NCR_ALG_DH] = { "Diffie-Hellman", DH_TYPES, ATTR(PEER), .deriver = &ncr_dh_deriver },
	[NCR_ALG_ECDH] = { "ECDH", EC_TYPES, ATTR(PEER), .deriver = &ncr_ecdh_deriver },
	[NCR_ALG_X25519] = { "X25519", TYPE(X25519), ATTR(PEER), .deriver = &ncr_x25519_deriver },
	[NCR_ALG_HKDF] = {
		"HKDF", TYPE(GENERIC), ATTR(HASH), ATTR(SALT) | ATTR(INFO),
		.deriver = &ncr_hkdf_deriver },
	[NCR_ALG_HKDF_EXTRACT] = {
		"HKDF-Extract", TYPE(GENERIC), ATTR(HASH), ATTR(SALT),
		.deriver = &ncr_hkdf_extract_deriver },
	[NCR_ALG_HKDF_EXPAND] = {
		"HKDF-Expand", TYPE(GENERIC), ATTR(HASH), ATTR(INFO),
		.deriver = &ncr_hkdf_expand_deriver },
	[NCR_ALG_ML_KEM_ENCAPSULATE] = { "ML-KEM", ML_KEM_TYPES, .deriver = &ncr_encapsulator },
	[NCR_ALG_ML_KEM_DECAPSULATE] = {
		"ML-KEM", ML_KEM_TYPES, ATTR(PEER), .deriver = &ncr_decapsulator },

	[NCR_ALG_AES_KW] = {
		"RFC 3394 wrapping", TYPE(AES), 0, ATTR(IV), .wrapper = &ncr_kw_wrapper },
	[NCR_ALG_AES_KWP] = { "RFC 5649 wrapping", TYPE(AES), .wrapper = &ncr_kwp_wrapper },
};

/* The algorithm that the request names, if the request has just the parameters that it takes. */
const struct ncr_algorithm_type *ncr_algorithm_find(struct ncr_request *req)
{
	u32 id = ncr_attr_u32(&req->attrs, NCR_ATTR_ALGORITHM, 0);
	const struct ncr_algorithm_type *alg;
	int err;

	if (!id || id >= ARRAY_SIZE(algorithms))
		return ERR_PTR(ncr_fail(req, -ENOPKG, "algorithm %u is unknown", id));
	alg = &algorithms[array_index_nospec(id, ARRAY_SIZE(algorithms))];
	err = ncr_attrs_expect(req, req->attrs.present & NCR_PARAMETER_ATTRS, alg->required,
			       alg->optional);
	return err ? ERR_PTR(err) : alg;
}

int ncr_algorithm_check_key(struct ncr_request *req, const struct ncr_algorithm_type *alg,
			    const struct ncr_key *key)
{
	if (!(alg->key_types & BIT(ncr_key_type_id(key->type))))
		return ncr_fail(req, -EMEDIUMTYPE, "%s does not work with %s keys", alg->name,
				key->type->name);
	return ncr_access_type(req, key->type) ?: ncr_access_size(req, key);
}

int ncr_algorithm_refuse(struct ncr_request *req, const struct ncr_algorithm_type *alg)
{
	return ncr_fail(req, -ENOPKG, "%s is not an algorithm for this operation", alg->name);
}
