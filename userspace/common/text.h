/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text as editors save it. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include "bytes.h"

/*
 * Makes a string of UTF-8, or of UTF-16 that starts with its mark. Marks and zero bytes are left
 * out. NULL if out of memory.
 */
char *text_decode(struct pool *pool, struct bytes raw);

/*
 * Reads pairs of hexadecimal digits, with any blanks and colons between them, into
 * at most strlen(@text) bytes at @out. Returns false if there is anything else.
 */
bool text_from_hex(const char *text, uint8_t *out, size_t *len);
/* Likewise. It passes over blanks, padding, and what quoting puts between lines. */
bool text_from_base64(const char *text, uint8_t *out, size_t *len);

#endif /* COMMON_TEXT_H */
