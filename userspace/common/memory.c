// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "text.h"
#include "memory.h"
#include "report.h"

/* More than any call chain here uses, the libraries' key schedules included. */
#define STACK_TO_WIPE (128 * 1024UL)

static struct pool pool;

static void memory_wipe(void)
{
	pool_wipe(&pool);
	sodium_stackzero(STACK_TO_WIPE);
}

void memory_protect(void)
{
	const struct rlimit none = { 0, 0 };

	if (setrlimit(RLIMIT_CORE, &none) || prctl(PR_SET_DUMPABLE, 0) || atexit(memory_wipe))
		die_errno("cannot protect this process's memory");
}

void *allocated(void *pointer)
{
	if (!pointer)
		die(STATUS_SYSTEM, "out of memory");
	return pointer;
}

void *xalloc(size_t size)
{
	return allocated(pool_alloc(&pool, size));
}

char *xformat(const char *fmt, ...)
{
	va_list args;
	char *string;
	size_t len;

	va_start(args, fmt);
	len = vsnprintf(NULL, 0, fmt, args);
	va_end(args);

	string = xalloc(len);
	va_start(args, fmt);
	vsnprintf(string, len + 1, fmt, args);
	va_end(args);
	return string;
}

char *xtext(struct bytes raw)
{
	return allocated(text_decode(&pool, raw));
}

const void *memory_mark(void)
{
	return pool.blocks;
}

void memory_release(const void *mark)
{
	pool_wipe_to(&pool, mark);
}

void random_fill(void *buffer, size_t len)
{
	if (getentropy(buffer, len))
		die_errno("cannot get random bytes");
}
