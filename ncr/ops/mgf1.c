// SPDX-License-Identifier: GPL-2.0-only
/* The mask generation function of RFC 8017. */

#include <crypto/utils.h>

#include "mgf1.h"

/* Masks or unmasks @data. */
int ncr_mgf1_xor(const struct ncr_hash_type *hash, struct ncr_bytes seed, u8 *data, size_t len)
{
	struct crypto_shash *tfm = ncr_hash_tfm(hash);
	u8 mask[NCR_MAX_DIGEST_SIZE];
	__be32 counter = 0;
	const struct ncr_bytes pieces[] = { seed, { (u8 *)&counter, sizeof(counter) } };
	size_t done;
	int err = 0;

	for (done = 0; done < len && !err; done += hash->size) {
		err = ncr_hash_pieces(tfm, pieces, ARRAY_SIZE(pieces), mask);
		crypto_xor(data + done, mask, min_t(size_t, len - done, hash->size));
		be32_add_cpu(&counter, 1);
	}
	memzero_explicit(mask, sizeof(mask));
	return err;
}
