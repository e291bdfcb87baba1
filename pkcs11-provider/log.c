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

/* Of the UTF-8 character at @text; zero if it is malformed, a control, or reorders the line. */
static size_t harmless_length(const unsigned char *text)
{
	static const uint32_t least[] = { 0, 0, 0xa0, 0x800, 0x10000 };
	size_t len = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
	uint32_t c = *text & (0x7f >> len);

	if (*text < 0xc0 || *text > 0xf4)
		return *text >= ' ' && *text < 0x7f;
	for (size_t i = 1; i < len; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		c = c << 6 | (text[i] & 0x3f);
	}
	if (c < least[len] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff) || c == 0x61c ||
	    c == 0x200e || c == 0x200f || (c >= 0x2028 && c <= 0x202e) ||
	    (c >= 0x2066 && c <= 0x2069))
		return 0;
	return len;
}

void log_message(const char *format, ...)
{
	char text[MAX_MESSAGE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	for (unsigned char *c = (unsigned char *)text; *c;) {
		size_t len = harmless_length(c);

		if (!len)
			*c = '?';
		c += len ?: 1;
	}

	log_lock();
	if (is_news(text)) {
		/* No openlog(): the log's name and facility belong to the program. */
		syslog(LOG_ERR, PREFIX "%s", text);
		dprintf(STDERR_FILENO, PREFIX "%s\n", text);
	}
	log_unlock();
}
