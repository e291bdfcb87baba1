/* SPDX-License-Identifier: GPL-2.0-or-later */
/* SHA-256, from Nettle. */
#ifndef COMMON_DIGEST_H
#define COMMON_DIGEST_H

#include <nettle/sha2.h>

#include "bytes.h"

#define LITERAL(text) bytes_of(text, sizeof(text) - 1)

/* Each piece is a struct bytes, and @out may be one of them. */
#define PIECES(...) \
	(const struct bytes[]){ __VA_ARGS__ }, \
	sizeof((const struct bytes[]){ __VA_ARGS__ }) / sizeof(struct bytes)
#define DIGEST(out, ...)	digest_pieces(out, PIECES(__VA_ARGS__))
/* With a key of SHA256_DIGEST_SIZE bytes. */
#define HMAC(out, key, ...)	hmac_pieces(out, SHA256_DIGEST_SIZE, key, PIECES(__VA_ARGS__))

void digest_pieces(uint8_t *out, const struct bytes *pieces, size_t count);
/* Gives the first @len bytes. */
void hmac_pieces(uint8_t *out, size_t len, const uint8_t *key, const struct bytes *pieces,
		 size_t count);

#endif /* COMMON_DIGEST_H */
