// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdarg.h>
#include <stdatomic.h>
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

/* Each holds a message's hash in its high half, and in its low half when that may be said again. */
static _Atomic uint64_t said[REMEMBERED];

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
	uint64_t hash = hash_text(text);
	_Atomic uint64_t *spare = NULL;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	for (int i = 0; i < REMEMBERED; i++) {
		uint64_t entry = said[i];

		if ((uint32_t)entry <= (uint32_t)now.tv_sec)
			spare = &said[i];
		else if (entry >> 32 == hash)
			return false;
	}
	if (spare)
		*spare = hash << 32 | (uint32_t)(now.tv_sec + QUIET_SECONDS);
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
	if (!is_news(text))
		return;

	/* No openlog(): the log's name and facility belong to the program. */
	syslog(LOG_ERR, PREFIX "%s", text);
	dprintf(STDERR_FILENO, PREFIX "%s\n", text);
}
