/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_OPS_MGF1_H
#define _NCR_OPS_MGF1_H

#include "base/hash.h"

int ncr_mgf1_xor(const struct ncr_hash_type *hash, struct ncr_bytes seed, u8 *data, size_t len);

#endif /* _NCR_OPS_MGF1_H */
