// SPDX-License-Identifier: GPL-2.0-or-later
/* OpenSSL with the key in the process, and one context that keeps its key schedule. */
#include <openssl/evp.h>
#include <string.h>

#include "engine.h"
#include "meter.h"

static EVP_CIPHER_CTX *ctx;

static void set_key(const struct job *job)
{
	const EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, job->cipher->name, NULL);

	ctx = EVP_CIPHER_CTX_new();
	need_openssl(cipher && EVP_EncryptInit_ex2(ctx, cipher, job->key, NULL, NULL), "set a key");
}

/* CBC needs no final call, since messages are whole blocks. */
static void encrypt_once(const struct job *job)
{
	uint8_t *tag = job->out + job->len;
	int len;

	if (job->cipher->algorithm == NCR_ALG_NULL) {
		if (job->out != job->in)
			memcpy(job->out, job->in, job->len);
		return;
	}
	need_openssl(EVP_EncryptInit_ex2(ctx, NULL, NULL, job->iv, NULL) &&
		     EVP_EncryptUpdate(ctx, job->out, &len, job->in, (int)job->len), "encrypt");
	if (job->cipher->tag_len)
		need_openssl(EVP_EncryptFinal_ex(ctx, tag, &len) &&
			     EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag),
			     "make a tag");
}

const struct engine openssl_engine = { "openssl", set_key, encrypt_once };
