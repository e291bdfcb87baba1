/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory that lasts until ncrtool exits, for whatever reason, and is then wiped. */
#ifndef NCRTOOL_MEMORY_H
#define NCRTOOL_MEMORY_H

#include "keyfile/bytes.h"

/* Also turns core dumps off. */
void memory_protect(void);

/* Returns @pointer, the result of an allocation, unless it is NULL. */
void *allocated(void *pointer);

/* Zeroed, and with one more zero byte after it. */
void *xalloc(size_t size);
__printf(1, 2) char *xformat(const char *fmt, ...);
/* See text_decode(). */
char *xtext(struct bytes raw);
/* Takes over a buffer from libncr. */
struct bytes adopt(uint8_t *data, size_t len);

#endif /* NCRTOOL_MEMORY_H */
