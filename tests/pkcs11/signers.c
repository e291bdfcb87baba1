// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: signers MODULE ROOT LABEL MECHANISM COUNT [session-info|in-parts]
 *
 * Two threads, each with a processor and a session of its own, sign COUNT times with one key.
 * For that time alone they are called signer-0 and signer-1, so that a tracer can pick them out.
 * The key store is below ROOT. The last argument adds calls that do take a shared lock.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "p11.h"

#define THREADS 2

static const char *label, *extra;
static CK_MECHANISM_TYPE mechanism;
static unsigned long count;
static pthread_barrier_t ready;

static void sign(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE key)
{
	CK_BYTE input[P11_INPUT_SIZE] = { 1 }, output[512];
	CK_ULONG len = sizeof(output);
	CK_SESSION_INFO info;

	p11_sign(session, mechanism, key, input, output, &len);
	if (strcmp(extra, "session-info") == 0)
		P11(C_GetSessionInfo, session, &info);
	if (strcmp(extra, "in-parts") == 0) {
		P11(C_DigestInit, session, &(CK_MECHANISM){ CKM_SHA256, NULL, 0 });
		P11(C_DigestUpdate, session, input, sizeof(input));
		P11(C_DigestFinal, session, output, &len);
	}
}

static void *signer(void *name)
{
	CK_SESSION_HANDLE session;
	CK_OBJECT_HANDLE key;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(strchr(name, '-')[1] - '0', &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot choose a processor");
	key = p11_find_key(label, &session);
	sign(session, key);

	pthread_barrier_wait(&ready);
	prctl(PR_SET_NAME, name);
	for (unsigned long i = 0; i < count; i++)
		sign(session, key);
	prctl(PR_SET_NAME, "finished");
	return NULL;
}

int main(int argc, char **argv)
{
	char names[THREADS][16] = { "signer-0", "signer-1" };
	pthread_t threads[THREADS];

	if (argc != 6 && argc != 7)
		errx(2, "usage: signers MODULE ROOT LABEL MECHANISM COUNT [session-info|in-parts]");
	label = argv[3];
	mechanism = strtoul(argv[4], NULL, 0);
	count = strtoul(argv[5], NULL, 0);
	extra = argv[6] ?: "";
	p11_load(argv[1]);
	p11_initialize();
	p11_open(0);
	if (chroot(argv[2]))
		err(1, "cannot enter %s", argv[2]);

	pthread_barrier_init(&ready, NULL, THREADS);
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, signer, names[i]))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
