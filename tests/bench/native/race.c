// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * race WORK
 *
 * The back end and OpenSSL sign in turn. For each round, prints the nanoseconds of this thread's
 * CPU time that one signature took in each.
 */
#include <err.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <stdio.h>
#include <time.h>

#include "work.h"

#define ROUNDS 15
/* Takes in one renewal of our RSA blinding, and four of OpenSSL's. */
#define SIGNATURES 128

static const u8 message[32] = { 1 };

struct peer {
	EVP_PKEY_CTX *digest_signer;
	EVP_MD_CTX *message_signer;
};

static void peer_init(struct peer *peer, const struct work *work)
{
	bool rsa = !strncmp(work->name, "RSA", 3), ecdsa = !strncmp(work->name, "ECDSA ", 6);
	EVP_PKEY *key = rsa   ? EVP_PKEY_Q_keygen(NULL, NULL, "RSA", 8 * work->size) :
			ecdsa ? EVP_PKEY_Q_keygen(NULL, NULL, "EC", work->name + 6) :
				EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
	bool ready;

	if (rsa || ecdsa) {
		peer->digest_signer = EVP_PKEY_CTX_new(key, NULL);
		ready = EVP_PKEY_sign_init(peer->digest_signer) == 1;
	} else {
		peer->message_signer = EVP_MD_CTX_new();
		ready = EVP_DigestSignInit(peer->message_signer, NULL, NULL, NULL, key) == 1;
	}
	if (!ready)
		errx(1, "OpenSSL cannot sign with %s", work->name);
	EVP_PKEY_free(key);
}

static bool peer_sign(const struct peer *peer)
{
	u8 sig[MAX_NUMBER];
	size_t len = sizeof(sig);

	if (peer->digest_signer)
		return EVP_PKEY_sign(peer->digest_signer, sig, &len, message, sizeof(message)) == 1;
	return EVP_DigestSign(peer->message_signer, sig, &len, message, sizeof(message)) == 1;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int argc, char **argv)
{
	const struct work *work;
	struct peer peer = {};
	struct input input = {};

	if (argc != 2)
		errx(2, "usage: race WORK");
	work = work_find(argv[1]);
	work->prepare(work, &input, false);
	peer_init(&peer, work);

	for (int round = 0; round < ROUNDS; round++) {
		double start = now(), middle;

		for (int i = 0; i < SIGNATURES; i++) {
			if (work->run(work, &input))
				errx(1, "the back end failed");
		}
		middle = now();
		for (int i = 0; i < SIGNATURES; i++) {
			if (!peer_sign(&peer))
				errx(1, "OpenSSL failed");
		}
		printf("%.0f %.0f\n", (middle - start) / SIGNATURES, (now() - middle) / SIGNATURES);
	}
	return 0;
}
