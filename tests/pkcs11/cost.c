// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: cost MODULE LABEL ID
 *
 * Prints the nanoseconds from C_Initialize() to the end of a search for a private key
 * by that label, the same by that id, and the same for all of them, with their number.
 */
#include <dlfcn.h>
#include <err.h>
#include <p11-kit/pkcs11.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define ROUNDS 3

static CK_FUNCTION_LIST *p11;

#define CALL(name, ...) do {					\
	CK_RV rv = p11->name(__VA_ARGS__);			\
								\
	if (rv != CKR_OK)					\
		errx(1, #name " returned %#lx", rv);		\
} while (0)

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static CK_ULONG start_and_search(CK_ATTRIBUTE_TYPE type, char *value)
{
	CK_OBJECT_CLASS class = CKO_PRIVATE_KEY;
	CK_ATTRIBUTE template[] = {
		{ CKA_CLASS, &class, sizeof(class) },
		{ type, value, value ? strlen(value) : 0 },
	};
	CK_SESSION_HANDLE session;
	CK_OBJECT_HANDLE object;
	CK_ULONG got, total = 0;

	CALL(C_Initialize, NULL);
	CALL(C_OpenSession, 0, CKF_SERIAL_SESSION, NULL, NULL, &session);
	CALL(C_FindObjectsInit, session, template, value ? 2 : 1);
	do {
		CALL(C_FindObjects, session, &object, 1, &got);
		total += got;
	} while (got);
	return total;
}

/* The least of a few rounds leaves out timer interrupts and the first page faults. */
static void measure(CK_ATTRIBUTE_TYPE type, char *value)
{
	long long least = 0;
	CK_ULONG found = 0;

	for (int i = 0; i < ROUNDS; i++) {
		long long start = now(), spent;

		found = start_and_search(type, value);
		spent = now() - start;
		if (!least || spent < least)
			least = spent;
		CALL(C_Finalize, NULL);
	}
	printf("%lld %lu\n", least, found);
}

int main(int argc, char **argv)
{
	void *module = argc == 4 ? dlopen(argv[1], RTLD_NOW) : NULL;
	CK_C_GetFunctionList get_list = module ? dlsym(module, "C_GetFunctionList") : NULL;

	if (!get_list || get_list(&p11) != CKR_OK)
		errx(2, "usage: cost MODULE LABEL ID");
	measure(CKA_LABEL, argv[2]);
	measure(CKA_ID, argv[3]);
	measure(0, NULL);
	return 0;
}
