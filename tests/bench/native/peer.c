// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <openssl/evp.h>
#include <stdio.h>

#include "peer.h"
#include "work.h"

static char kind[16];
static bool takes_digest;
static EVP_PKEY *key;
static EVP_PKEY_CTX *context;
static EVP_MD_CTX *message_context;
static u8 output[MAX_NUMBER];
static size_t output_len;

static EVP_PKEY *new_key(void)
{
	if (!strncmp(kind, "RSA-", 4))
		return EVP_PKEY_Q_keygen(NULL, NULL, "RSA", strtoul(kind + 4, NULL, 10));
	if (!strncmp(kind, "P-", 2))
		return EVP_PKEY_Q_keygen(NULL, NULL, "EC", kind);
	return EVP_PKEY_Q_keygen(NULL, NULL, kind);
}

/* From 3.1 on, a context that signs messages must be started again for each. */
static bool restarts(void)
{
	return OPENSSL_version_major() > 3 || OPENSSL_version_minor() > 0;
}

static int start_signing(void)
{
	if (takes_digest)
		return EVP_PKEY_sign_init(context);
	return EVP_DigestSignInit(message_context, NULL, NULL, NULL, key);
}

static int sign(void)
{
	output_len = sizeof(output);
	if (takes_digest)
		return EVP_PKEY_sign(context, output, &output_len, work_digest, sizeof(work_digest));
	if (restarts() && EVP_DigestSignInit(message_context, NULL, NULL, NULL, NULL) != 1)
		return 0;
	return EVP_DigestSign(message_context, output, &output_len, work_digest,
			      sizeof(work_digest));
}

static int start_verifying(void)
{
	if (start_signing() != 1 || sign() != 1)
		return 0;
	if (takes_digest)
		return EVP_PKEY_verify_init(context);
	return EVP_DigestVerifyInit(message_context, NULL, NULL, NULL, key);
}

static int verify(void)
{
	if (takes_digest)
		return EVP_PKEY_verify(context, output, output_len, work_digest, sizeof(work_digest));
	if (restarts() && EVP_DigestVerifyInit(message_context, NULL, NULL, NULL, NULL) != 1)
		return 0;
	return EVP_DigestVerify(message_context, output, output_len, work_digest,
				sizeof(work_digest));
}

static int start_agreeing(void)
{
	return EVP_PKEY_derive_init(context) == 1 && EVP_PKEY_derive_set_peer(context, new_key()) == 1;
}

static int agree(void)
{
	output_len = sizeof(output);
	return EVP_PKEY_derive(context, output, &output_len);
}

static int start_decapsulating(void)
{
	u8 shared[NCR_MLKEM_SHARED_SIZE];
	size_t len = sizeof(shared);

	output_len = sizeof(output);
	return EVP_PKEY_encapsulate_init(context, NULL) == 1 &&
	       EVP_PKEY_encapsulate(context, output, &output_len, shared, &len) == 1 &&
	       EVP_PKEY_decapsulate_init(context, NULL) == 1;
}

static int decapsulate(void)
{
	u8 shared[NCR_MLKEM_SHARED_SIZE];
	size_t len = sizeof(shared);

	return EVP_PKEY_decapsulate(context, shared, &len, output, output_len);
}

/* The context takes the size or the curve from the key that it was made with. */
static int start_generating(void)
{
	return EVP_PKEY_keygen_init(context);
}

static int generate(void)
{
	EVP_PKEY *made = NULL;
	int result = EVP_PKEY_keygen(context, &made);

	EVP_PKEY_free(made);
	return result;
}

/* Each function gives 1 if it succeeds. */
static const struct operation {
	const char *name;
	int (*start)(void);
	int (*run)(void);
} *operation, operations[] = {
	{ "signature", start_signing, sign },
	{ "verification", start_verifying, verify },
	{ "agreement", start_agreeing, agree },
	{ "decapsulation", start_decapsulating, decapsulate },
	{ "generation", start_generating, generate },
	{}
};

bool peer_init(const char *name)
{
	size_t len = strcspn(name, " ");

	snprintf(kind, sizeof(kind), "%.*s", (int)len, name);
	key = new_key();
	if (!key)
		return false;
	takes_digest = EVP_PKEY_is_a(key, "RSA") || EVP_PKEY_is_a(key, "EC");
	context = EVP_PKEY_CTX_new(key, NULL);
	message_context = EVP_MD_CTX_new();
	for (operation = operations; operation->name; operation++) {
		if (!strcmp(name + len + 1, operation->name) && operation->start() == 1)
			return true;
	}
	errx(1, "OpenSSL cannot start on a %s", name);
}

void peer_run(void)
{
	if (operation->run() != 1)
		errx(1, "OpenSSL failed");
}
