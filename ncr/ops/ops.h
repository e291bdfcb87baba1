/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_OPS_OPS_H
#define _NCR_OPS_OPS_H

/* What the table of algorithms is made of. */

#include <linux/bits.h>
#include <linux/ncr.h>

#define NCR_OPS_CRYPT	(BIT(NCR_OP_ENCRYPT) | BIT(NCR_OP_DECRYPT))
#define NCR_OPS_SIGN	(BIT(NCR_OP_SIGN) | BIT(NCR_OP_VERIFY))

extern const struct ncr_method ncr_digest_method, ncr_mac_method, ncr_cipher_method,
	ncr_aead_method, ncr_signature_method, ncr_rsa_crypt_method;

extern const struct ncr_mode ncr_block_mode, ncr_padded_mode, ncr_ctr_mode, ncr_rc4_mode,
	ncr_null_mode, ncr_gcm_mode, ncr_chacha_poly_mode;

extern const struct ncr_signer ncr_pkcs1_signer, ncr_pss_signer, ncr_ecdsa_signer, ncr_dsa_signer,
	ncr_ed25519_signer, ncr_mldsa_signer;

extern const struct ncr_rsa_padding ncr_pkcs1_padding, ncr_oaep_padding;

#endif /* _NCR_OPS_OPS_H */
