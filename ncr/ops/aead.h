/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_OPS_AEAD_H
#define _NCR_OPS_AEAD_H

#include <crypto/poly1305.h>

#include "base/compat.h"
#include "cipher.h"

#define NCR_AEAD_TAG_SIZE	16
#define NCR_AEAD_NONCE_SIZE	12

/*
 * GCM and ChaCha20-Poly1305 have one shape: a stream cipher, and a MAC over the
 * associated data, the ciphertext and their lengths. The crypto API's own AEADs
 * take a message only whole, so to stream we join the two halves ourselves.
 */
struct ncr_aead {
	struct ncr_cipher cipher;
	struct ncr_ghash ghash;
	struct poly1305_desc_ctx poly1305;
	struct ncr_span aad;	/* its address is good for the first call alone */
	u64 text_len;
	u32 tag_len;
	bool whole;		/* not started, since the mode may take the message at once */
	u8 tag[NCR_AEAD_TAG_SIZE];
	u8 scratch[NCR_MAX_BLOCK_SIZE] __aligned(sizeof(u64));
};

int ncr_aead_absorb(struct ncr_aead *aead, const void *data, size_t len);
int ncr_aead_pad(struct ncr_aead *aead, u64 len);

bool ncr_gcm_takes_whole(const struct ncr_aead *aead, const struct ncr_request *req);
int ncr_gcm_whole(struct ncr_session *session, struct ncr_request *req);

static inline struct ncr_aead *to_aead(struct ncr_cipher *cipher)
{
	return container_of(cipher, struct ncr_aead, cipher);
}

#endif /* _NCR_OPS_AEAD_H */
