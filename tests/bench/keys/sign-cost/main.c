// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: sign-cost COUNT KEY_FILE [MODULE LABEL]
 *
 * Prints the mean nanoseconds of COUNT signatures: OpenSSL's with the key in that file, or a
 * PKCS#11 module's with its copy of that key. $PIN is the token's, if it has one.
 */
#include <err.h>
#include <openssl/rand.h>

#include "meter.h"
#include "signer.h"

#define WARM_UP		2
#define MAX_COUNT	128

static uint8_t inputs[WARM_UP + MAX_COUNT][INPUT_SIZE];
static struct signature signatures[WARM_UP + MAX_COUNT];

static CK_SESSION_HANDLE session;
static CK_MECHANISM_TYPE mechanism;
static CK_OBJECT_HANDLE key;

static void in_process(int i)
{
	openssl_sign(inputs[i], &signatures[i]);
}

static void in_token(int i)
{
	p11_sign(session, mechanism, key, inputs[i], signatures[i].data, &signatures[i].len);
}

static void open_token(const char *module, const char *label)
{
	int type = openssl_key_type();

	if (type == EVP_PKEY_RSA)
		mechanism = CKM_RSA_PKCS_PSS;
	else
		mechanism = type == EVP_PKEY_EC ? CKM_ECDSA : CKM_EDDSA;
	p11_load(module);
	p11_initialize();
	key = p11_find_key(label, &session);
}

int main(int argc, char **argv)
{
	int count = argc == 3 || argc == 5 ? meter_number(argv[1]) : 0;

	if (!count || count > MAX_COUNT)
		errx(2, "usage: sign-cost 1..%d KEY_FILE [MODULE LABEL]", MAX_COUNT);
	need_openssl(RAND_bytes(inputs[0], sizeof(inputs)), "make random numbers");
	for (int i = 0; i < WARM_UP + count; i++)
		signatures[i].len = MAX_SIGNATURE;
	openssl_open(argv[2]);
	if (argc == 5)
		open_token(argv[3], argv[4]);

	meter(p11 ? in_token : in_process, WARM_UP, count);
	for (int i = 0; i < WARM_UP + count; i++) {
		if (mechanism == CKM_ECDSA)
			openssl_encode_ecdsa(&signatures[i]);
		openssl_verify(inputs[i], &signatures[i]);
	}
	if (p11)
		P11(C_Finalize, NULL);
	return 0;
}
