/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_DERIVER_H
#define _NCR_DERIVER_H

#include <linux/types.h>

struct ncr_key;
struct ncr_policy;
struct ncr_request;

struct ncr_deriver {
	/* The flag that the parent needs. Encapsulating uses its public half, and has output. */
	u32 use;
	/*
	 * Writes at most NCR_MAX_VALUE bytes to @out and returns their number.
	 * @wanted is a length that it should aim for, or zero.
	 */
	ssize_t (*derive)(struct ncr_request *req, const struct ncr_key *parent, size_t wanted,
			  u8 *out);
	/* Optional: holds the new key's policy to what its parent allows. */
	int (*confine)(struct ncr_request *req, const struct ncr_key *parent,
		       struct ncr_policy *policy);
};

extern const struct ncr_deriver ncr_dh_deriver, ncr_ecdh_deriver, ncr_x25519_deriver,
	ncr_hkdf_deriver, ncr_hkdf_extract_deriver, ncr_hkdf_expand_deriver, ncr_encapsulator,
	ncr_decapsulator;

#endif /* _NCR_DERIVER_H */
