/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory that lasts until the program exits, for whatever reason, and is then wiped. */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include <stdio.h>

#include "bytes.h"

/* Also turns core dumps off. */
void memory_protect(void);

/* Returns @pointer, the result of an allocation, unless it is NULL. */
void *allocated(void *pointer);

/* Zeroed, and with one more zero byte after it. */
void *xalloc(size_t size);
__printf(1, 2) char *xformat(const char *fmt, ...);
/* See text_decode(). */
char *xtext(struct bytes raw);

/* A long text, printed piece by piece. */
struct printed {
	FILE *file;
	char *text;
	size_t len;
};

FILE *print_begin(struct printed *printed);
char *print_end(struct printed *printed);

/* For loops and daemons: wipes and frees all that was allocated since @mark was taken. */
const void *memory_mark(void);
void memory_release(const void *mark);

void random_fill(void *buffer, size_t len);

#endif /* COMMON_MEMORY_H */
