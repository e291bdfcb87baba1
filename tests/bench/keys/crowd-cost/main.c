// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: crowd-cost keys|sessions COUNT MODULE
 *
 * $NCR_STORE has P-256 keys, one of them labelled key-7 with the id id-7. Prints mean nanoseconds:
 *
 * keys      with COUNT keys there: to start the module and find that key by label; the same by id;
 *           the same for all keys; and to sign with one, once all are loaded
 * sessions  with COUNT sessions open: to open and close a PKCS#11 session; to sign in one;
 *           and to start, feed and end a digest in the kernel
 */
#include <err.h>
#include <ncr/ncr.h>
#include <stdlib.h>
#include <string.h>

#include "meter.h"
#include "p11.h"

#define SEARCHES	10
#define ROUNDS		100

static CK_BYTE input[P11_INPUT_SIZE] = { 1 };
static CK_SESSION_HANDLE session;
static CK_OBJECT_HANDLE *keys;
static struct ncr_params *sha256;
static struct ncr *ncr;
static int count;

static void start_and_find(CK_ATTRIBUTE_TYPE type, const char *value, CK_ULONG expected)
{
	CK_ULONG found;

	p11_initialize();
	session = p11_open(0);
	found = p11_search(session, type, value, keys, count + 1);
	if (found != expected)
		errx(1, "found %lu keys, not %lu", found, expected);
}

static void by_label(int round __attribute__((unused)))
{
	start_and_find(CKA_LABEL, "key-7", 1);
	P11(C_Finalize, NULL);
}

static void by_id(int round __attribute__((unused)))
{
	start_and_find(CKA_ID, "id-7", 1);
	P11(C_Finalize, NULL);
}

static void list(int round __attribute__((unused)))
{
	start_and_find(0, NULL, count);
	P11(C_Finalize, NULL);
}

static void sign_with(CK_OBJECT_HANDLE key)
{
	CK_BYTE signature[64];
	CK_ULONG len = sizeof(signature);

	p11_sign(session, CKM_ECDSA, key, input, signature, &len);
}

static void sign_with_each(int round)
{
	sign_with(keys[round % count]);
}

static void sign_with_first(int round __attribute__((unused)))
{
	sign_with(keys[0]);
}

static void reopen(int round __attribute__((unused)))
{
	P11(C_CloseSession, session);
	session = p11_open(0);
}

static int start_digest(void)
{
	return (int)need_ncr(ncr_session_init(ncr, NCR_OP_DIGEST, 0, sha256));
}

static void digest(int round __attribute__((unused)))
{
	int handle = start_digest();

	need_ncr(ncr_session_absorb(ncr, handle, input, sizeof(input)));
	need_ncr(ncr_session_final(ncr, handle, NULL, 0, input, sizeof(input)));
}

static void among_keys(void)
{
	meter(by_label, 1, SEARCHES);
	meter(by_id, 1, SEARCHES);
	meter(list, 1, 1);
	start_and_find(0, NULL, count);
	meter(sign_with_each, count, ROUNDS);
}

static void among_sessions(void)
{
	start_and_find(CKA_LABEL, "key-7", 1);
	need_ncr(ncr_open(&ncr));
	sha256 = ncr_params_new();
	ncr_params_set_u32(sha256, NCR_ATTR_ALGORITHM, NCR_ALG_DIGEST);
	ncr_params_set_u32(sha256, NCR_ATTR_HASH, NCR_HASH_SHA256);
	for (int i = 1; i < count; i++) {
		session = p11_open(0);
		start_digest();
	}
	meter(reopen, 1, 100 * ROUNDS);
	meter(sign_with_first, 1, ROUNDS);
	meter(digest, 1, 10 * ROUNDS);
}

int main(int argc, char **argv)
{
	count = argc == 4 ? meter_number(argv[2]) : 0;
	if (!count)
		errx(2, "usage: crowd-cost keys|sessions COUNT MODULE");
	keys = calloc(count + 1, sizeof(*keys));
	if (!keys)
		err(1, "cannot list %d keys", count);
	p11_load(argv[3]);
	if (strcmp(argv[1], "keys") == 0)
		among_keys();
	else
		among_sessions();
	return 0;
}
