/* SPDX-License-Identifier: GPL-2.0-only */
/* GHASH by way of POLYVAL, for compat.h. */
#ifndef _NCR_POLYVAL_H
#define _NCR_POLYVAL_H

#include <crypto/ghash.h>
#include <linux/scatterlist.h>

#include "tfm.h"

struct ncr_ghash {
	struct shash_desc *desc;
	size_t used;
	u8 blocks[16 * GHASH_BLOCK_SIZE];
};

int ncr_ghash_start(struct ncr_ghash *ghash, struct ncr_tfm_cache *tfms, const u8 *key);
int ncr_ghash_absorb(struct ncr_ghash *ghash, struct scatterlist *sg, size_t len);
/* What was absorbed must be whole blocks. */
int ncr_ghash_end(struct ncr_ghash *ghash, u8 *value);
void ncr_ghash_release(struct ncr_ghash *ghash);

#endif /* _NCR_POLYVAL_H */
