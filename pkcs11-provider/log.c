// SPDX-License-Identifier: LGPL-2.1-or-later
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "log.h"

#define PREFIX		"ncr-pkcs11: "
#define MAX_MESSAGE	2048
#define QUIET_SECONDS	600
/* At most this many different messages in each quiet period. */
#define REMEMBERED	64

/* Also keeps fork() from copying the C library's syslog lock while we hold it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Under the lock. */
static struct remark {
	uint32_t hash;
	time_t quiet_until;
} said[REMEMBERED];

void log_lock(void)
{
	pthread_mutex_lock(&lock);
}

void log_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

/* FNV-1a. A collision costs one line of the log. */
static uint32_t hash_text(const char *text)
{
	uint32_t hash = 2166136261U;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * 16777619U;
	return hash;
}

static bool is_news(const char *text)
{
	uint32_t hash = hash_text(text);
	struct remark *spare = NULL;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	for (int i = 0; i < REMEMBERED; i++) {
		if (said[i].quiet_until <= now.tv_sec)
			spare = &said[i];
		else if (said[i].hash == hash)
			return false;
	}
	if (spare)
		*spare = (struct remark){ hash, now.tv_sec + QUIET_SECONDS };
	return spare;
}

void log_message(const char *format, ...)
{
	char text[MAX_MESSAGE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	for (char *c = text; *c; c++) {
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			*c = '?';
	}

	log_lock();
	if (is_news(text)) {
		/* No openlog(): the log's name and facility belong to the program. */
		syslog(LOG_ERR, PREFIX "%s", text);
		dprintf(STDERR_FILENO, PREFIX "%s\n", text);
	}
	log_unlock();
}
