// SPDX-License-Identifier: GPL-2.0-only
/*
 * Known answers, for what a new kernel, compiler or processor could break unnoticed: the back end,
 * the kernel's libraries, and the ciphers that stored data depends on. Each test takes its keys and
 * its text from the bytes 1, 2, 3 and so on. tests/keys/test_selftest.py works out the answers.
 */

#include <crypto/aes.h>
#include <crypto/chacha20poly1305.h>
#include <crypto/curve25519.h>
#include <crypto/skcipher.h>
#include <linux/bvec.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/unaligned.h>

#include "backend/backend.h"
#include "base/compat.h"
#include "base/tfm.h"
#include "directory/tag.h"
#include "selftest.h"

struct trial {
	u8 in[SZ_1K], out[SZ_2K], spare[SZ_4K], signature[SZ_4K];
	struct ncr_tfm_cache tfms;
};

/* Each of these takes the size that its row has, and returns the length of its answer. */

static int __init try_power(struct trial *t, size_t size)
{
	return ncr_dh_power(size, t->in + 1, t->in, t->in, sizeof(u64), t->out) ?: size;
}

static int __init try_curve(struct trial *t, size_t size)
{
	return ncr_ec_public(size, t->in, t->spare) ?:
	       ncr_ecdsa_sign(size, t->in, t->in, size, t->signature) ?:
	       ncr_ecdsa_verify(size, t->spare, t->in, size, t->signature) ?:
	       ncr_ecdh(size, t->in, t->spare, t->out) ?: size;
}

static int __init try_ed25519(struct trial *t, size_t size)
{
	return ncr_ed25519_public(t->in, t->spare) ?:
	       ncr_ed25519_sign(t->in, t->spare, t->in, size, t->out) ?:
	       ncr_ed25519_verify(t->spare, t->in, size, t->out) ?: NCR_ED25519_SIG_SIZE;
}

static int __init try_mldsa(struct trial *t, size_t size)
{
	const struct ncr_lattice *set = &ncr_mldsa44;

	return set->expand(set, t->in, t->out, t->spare) ?:
	       ncr_mldsa_sign(set, t->spare, t->in, t->signature) ?:
	       ncr_mldsa_verify(set, t->out, t->in, t->signature) ?: size;
}

static int __init try_mlkem(struct trial *t, size_t size)
{
	const struct ncr_lattice *set = &ncr_mlkem768;
	u8 sent[NCR_MLKEM_SHARED_SIZE], received[NCR_MLKEM_SHARED_SIZE];

	return set->expand(set, t->in, t->out, t->spare) ?:
	       ncr_mlkem_encapsulate(set, t->out, t->signature, sent) ?:
	       ncr_mlkem_decapsulate(set, t->spare, t->signature, received) ?:
	       memcmp(sent, received, sizeof(sent)) ? -EBADMSG : size;
}

static int __init try_x25519(struct trial *t, size_t size)
{
	return curve25519(t->out, t->in, t->in + size) ? size : -EDOM;
}

static int __init try_blake2s(struct trial *t, size_t size)
{
	blake2s(t->in, BLAKE2S_KEY_SIZE, t->in, size, t->out, BLAKE2S_HASH_SIZE);
	return BLAKE2S_HASH_SIZE;
}

static int __init try_chacha_poly(struct trial *t, size_t size)
{
	chacha20poly1305_encrypt(t->out, t->in, size, t->in, size / 2, size, t->in);
	return size + CHACHA20POLY1305_AUTHTAG_SIZE;
}

static int __init try_ghash(struct trial *t, size_t size)
{
	struct ncr_ghash ghash = {};
	struct scatterlist sg;
	int err;

	sg_init_one(&sg, t->in, size);
	err = ncr_ghash_start(&ghash, &t->tfms, t->in) ?: ncr_ghash_absorb(&ghash, &sg, size) ?:
	      ncr_ghash_end(&ghash, t->out);
	ncr_ghash_release(&ghash);
	return err ?: GHASH_DIGEST_SIZE;
}

static int __init try_cmac(struct trial *t, size_t size)
{
	struct ncr_bytes key = { t->in, AES_KEYSIZE_256 };
	struct crypto_shash *tfm = ncr_tfm_shash(&t->tfms, "cmac(aes)", key);

	return PTR_ERR_OR_ZERO(tfm) ?: crypto_shash_tfm_digest(tfm, t->in, size, t->out) ?:
	       AES_BLOCK_SIZE;
}

static int __init try_xts(struct trial *t, size_t size)
{
	struct ncr_bytes key = { t->in, 2 * AES_KEYSIZE_256 };
	struct crypto_skcipher *tfm = ncr_tfm_skcipher(&t->tfms, "xts(aes)", key);
	struct skcipher_request *req;
	struct scatterlist sg;
	DECLARE_CRYPTO_WAIT(wait);
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	req = skcipher_request_alloc(tfm, GFP_KERNEL);
	if (!req)
		return -ENOMEM;
	sg_init_one(&sg, memcpy(t->out, t->in, size), size);
	skcipher_request_set_callback(req, CRYPTO_TFM_REQ_MAY_BACKLOG, crypto_req_done, &wait);
	skcipher_request_set_crypt(req, &sg, &sg, size, memcpy(t->spare, t->in, AES_BLOCK_SIZE));
	err = crypto_wait_req(crypto_skcipher_encrypt(req), &wait);
	skcipher_request_free(req);
	return err ?: size;
}

static int __init try_tag(struct trial *t, size_t size)
{
	struct ncr_tag_key *key = ncr_tag_key_new(t->in);
	struct bio_vec piece;

	if (IS_ERR(key))
		return PTR_ERR(key);
	bvec_set_virt(&piece, t->in, size);
	ncr_tag(key, &piece, NULL, 1, 1, 2, t->out);
	ncr_tag_key_free(key);
	return NCR_TAG_SIZE;
}

struct known_answer {
	const char *name;
	int (*try)(struct trial *t, size_t size);
	size_t size;
	u64 digest;	/* how the answer's SHA-256 starts */
};

static const struct known_answer known_answers[] __initconst = {
	/* This width takes each of the multiplications that RSA uses. */
	{ "modular power", try_power, 448, 0x7a766e688cceef51 },
	{ "P-256", try_curve, 32, 0x1d54be16d4641769 },
	{ "P-384", try_curve, 48, 0x5b76e2c9f63efe89 },
	{ "P-521", try_curve, 66, 0x33bd1061ddf69101 },
	{ "Ed25519", try_ed25519, 300, 0x9f7eb186d0c7b6db },
	{ "ML-DSA-44", try_mldsa, 1312, 0xcec606d352aba065 },
	{ "ML-KEM-768", try_mlkem, 1184, 0xdb4782927013b79c },
	{ "X25519", try_x25519, 32, 0x5d08898326e923e1 },
	{ "BLAKE2s", try_blake2s, 300, 0xd3c23fdd86d99265 },
	{ "ChaCha20-Poly1305", try_chacha_poly, 1000, 0xc1eac1e6d5556456 },
	{ "GHASH", try_ghash, 1008, 0xdf7735de379b0fc2 },
	{ "AES-CMAC", try_cmac, 300, 0x03a7ac6902df18dd },
	{ "AES-XTS", try_xts, 1008, 0x171ce38599cba14d },
	{ "AES-GCM-SIV", try_tag, 1008, 0xe141f8043a5bace6 },
};

static int __init check_answer(struct trial *t, const struct known_answer *known)
{
	int len = known->try(t, known->size);
	u8 digest[SHA256_DIGEST_SIZE];

	/* An algorithm that the kernel lacks is refused to whoever asks for it. */
	if (len == -ENOPKG)
		return 0;
	/* These say nothing of the algorithm. The crypto API gives modprobe a minute. */
	if (len == -ENOMEM || len == -ETIMEDOUT || len == -EINTR)
		return len;
	if (len > 0) {
		sha256(t->out, len, digest);
		if (get_unaligned_be64(digest) == known->digest)
			return 0;
	}
	pr_err("ncr: %s fails its self-test on this kernel and processor\n", known->name);
	return -ELIBBAD;
}

int __init ncr_selftest(void)
{
	struct trial *t = kzalloc(sizeof(*t), GFP_KERNEL);
	int err = 0;

	if (!t)
		return -ENOMEM;
	for (size_t i = 0; i < sizeof(t->in); i++)
		t->in[i] = i + 1;
	for (size_t i = 0; i < ARRAY_SIZE(known_answers) && !err; i++)
		err = check_answer(t, &known_answers[i]);
	ncr_tfm_cache_clear(&t->tfms);
	kfree(t);
	return err;
}
