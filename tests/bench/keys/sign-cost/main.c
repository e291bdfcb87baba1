// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: sign-cost KEY_FILE [MODULE LABEL]
 *
 * Prints the nanoseconds that one signature takes: OpenSSL's with the key in that file, or a
 * PKCS#11 module's with its copy of that key. $PIN is the token's, if it has one.
 */
#include <err.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <time.h>

#include "signer.h"

#define WARM_UP	8
/* A multiple of the signatures after which RSA's blinding is renewed: 32 in OpenSSL, 128 in NCR. */
#define TIMED	128
#define TOTAL	(WARM_UP + TIMED)

static uint8_t inputs[TOTAL][INPUT_SIZE];
static struct signature signatures[TOTAL];

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t measure(void (*sign)(const uint8_t *, struct signature *))
{
	int64_t start = 0;

	for (int i = 0; i < TOTAL; i++)
		signatures[i].len = MAX_SIGNATURE;
	for (int i = 0; i < TOTAL; i++) {
		if (i == WARM_UP)
			start = now();
		sign(inputs[i], &signatures[i]);
	}
	return (now() - start) / TIMED;
}

int main(int argc, char **argv)
{
	const char *module = argc == 4 ? argv[2] : NULL;
	int64_t cost;

	if (argc != 2 && !module)
		errx(2, "usage: sign-cost KEY_FILE [MODULE LABEL]");
	if (RAND_bytes(inputs[0], sizeof(inputs)) != 1)
		errx(1, "OpenSSL has no random numbers");
	openssl_open(argv[1]);
	if (module)
		token_open(module, argv[3], openssl_key_type());

	cost = measure(module ? token_sign : openssl_sign);
	for (int i = 0; i < TOTAL; i++) {
		if (module && openssl_key_type() == EVP_PKEY_EC)
			openssl_encode_ecdsa(&signatures[i]);
		openssl_verify(inputs[i], &signatures[i]);
	}
	printf("%ld\n", cost);
	return 0;
}
