/* SPDX-License-Identifier: GPL-2.0-or-later */
/* SHA-256 of several pieces. */
#ifndef ATTEST_DIGEST_H
#define ATTEST_DIGEST_H

#include <nettle/sha2.h>

#include "common/bytes.h"

#define LITERAL(text) bytes_of(text, sizeof(text) - 1)

/* @out may be one of the pieces, each of which is a struct bytes. */
#define DIGEST(out, ...) \
	digest_pieces(out, (const struct bytes[]){ __VA_ARGS__ }, \
		      sizeof((const struct bytes[]){ __VA_ARGS__ }) / sizeof(struct bytes))

static inline void digest_pieces(uint8_t *out, const struct bytes *pieces, size_t count)
{
	struct sha256_ctx hash;

	sha256_init(&hash);
	for (size_t i = 0; i < count; i++)
		sha256_update(&hash, pieces[i].len, pieces[i].data);
	sha256_digest(&hash, SHA256_DIGEST_SIZE, out);
}

#endif /* ATTEST_DIGEST_H */
