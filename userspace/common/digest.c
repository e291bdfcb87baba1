// SPDX-License-Identifier: GPL-2.0-or-later
#include <nettle/hmac.h>

#include "digest.h"

void digest_pieces(uint8_t *out, const struct bytes *pieces, size_t count)
{
	struct sha256_ctx hash;

	sha256_init(&hash);
	for (size_t i = 0; i < count; i++)
		sha256_update(&hash, pieces[i].len, pieces[i].data);
	sha256_digest(&hash, SHA256_DIGEST_SIZE, out);
	explicit_bzero(&hash, sizeof(hash));
}

void hmac_pieces(uint8_t *out, size_t len, const uint8_t *key, const struct bytes *pieces,
		 size_t count)
{
	struct hmac_sha256_ctx hmac;

	hmac_sha256_set_key(&hmac, SHA256_DIGEST_SIZE, key);
	for (size_t i = 0; i < count; i++)
		hmac_sha256_update(&hmac, pieces[i].len, pieces[i].data);
	hmac_sha256_digest(&hmac, len, out);
	explicit_bzero(&hmac, sizeof(hmac));
}
