// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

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
	int err = setrlimit(RLIMIT_CORE, &none) ?: atexit(memory_wipe);

#ifdef __linux__
	err = err ?: prctl(PR_SET_DUMPABLE, 0);
#endif
	if (err)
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

FILE *print_begin(struct printed *printed)
{
	printed->file = allocated(open_memstream(&printed->text, &printed->len));
	return printed->file;
}

char *print_end(struct printed *printed)
{
	char *text;

	if (ferror(printed->file) || fclose(printed->file))
		die(STATUS_SYSTEM, "out of memory");
	text = memcpy(xalloc(printed->len), printed->text, printed->len);
	free(printed->text);
	return text;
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
