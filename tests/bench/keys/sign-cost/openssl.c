// SPDX-License-Identifier: GPL-2.0-or-later
/* OpenSSL at its cheapest: the key is in the process, and one context serves every signature. */
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "meter.h"
#include "signer.h"

static EVP_PKEY *key;
static EVP_PKEY_CTX *signing, *verifying;	/* for RSA and ECDSA */
static EVP_MD_CTX *edwards;

static EVP_PKEY_CTX *new_context(int (*init)(EVP_PKEY_CTX *))
{
	EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new(key, NULL);

	need_openssl(init(ctx), "use the key");
	need_openssl(EVP_PKEY_CTX_set_signature_md(ctx, EVP_sha256()), "use SHA-256");
	if (openssl_key_type() == EVP_PKEY_RSA) {
		need_openssl(EVP_PKEY_CTX_set_rsa_padding(ctx, RSA_PKCS1_PSS_PADDING), "use PSS");
		need_openssl(EVP_PKEY_CTX_set_rsa_pss_saltlen(ctx, INPUT_SIZE), "size the salt");
	}
	return ctx;
}

void openssl_open(const char *key_file)
{
	BIO *file = BIO_new_file(key_file, "r");

	need_openssl(file && PEM_read_bio_PrivateKey(file, &key, NULL, NULL), "read the key");
	BIO_free(file);
	if (openssl_key_type() == EVP_PKEY_ED25519) {
		edwards = EVP_MD_CTX_new();
		need_openssl(EVP_DigestSignInit(edwards, NULL, NULL, NULL, key), "use the key");
	} else {
		signing = new_context(EVP_PKEY_sign_init);
		verifying = new_context(EVP_PKEY_verify_init);
	}
}

int openssl_key_type(void)
{
	return EVP_PKEY_get_base_id(key);
}

void openssl_sign(const uint8_t *input, struct signature *out)
{
	if (signing) {
		need_openssl(EVP_PKEY_sign(signing, out->data, &out->len, input, INPUT_SIZE),
			     "sign");
		return;
	}
#if OPENSSL_VERSION_PREREQ(3, 1)
	need_openssl(EVP_DigestSignInit(edwards, NULL, NULL, NULL, NULL), "sign again");
#endif
	need_openssl(EVP_DigestSign(edwards, out->data, &out->len, input, INPUT_SIZE), "sign");
}

void openssl_verify(const uint8_t *input, const struct signature *sig)
{
	EVP_MD_CTX *ctx;

	if (verifying) {
		need_openssl(EVP_PKEY_verify(verifying, sig->data, sig->len, input, INPUT_SIZE),
			     "verify");
		return;
	}
	ctx = EVP_MD_CTX_new();
	need_openssl(EVP_DigestVerifyInit(ctx, NULL, NULL, NULL, key), "use the key");
	need_openssl(EVP_DigestVerify(ctx, sig->data, sig->len, input, INPUT_SIZE), "verify");
	EVP_MD_CTX_free(ctx);
}

void openssl_encode_ecdsa(struct signature *signature)
{
	ECDSA_SIG *pair = ECDSA_SIG_new();
	int width = (int)signature->len / 2;
	uint8_t *data = signature->data;
	BIGNUM *r = BN_bin2bn(data, width, NULL), *s = BN_bin2bn(data + width, width, NULL);

	need_openssl(ECDSA_SIG_set0(pair, r, s), "read a signature");
	signature->len = i2d_ECDSA_SIG(pair, &data);
	ECDSA_SIG_free(pair);
}
