/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_KEYWRAP_H
#define _NCR_KEYWRAP_H

#include <linux/types.h>

struct crypto_skcipher;

/* A payload is padded to a multiple of this, which RFC 3394 needs. */
#define NCR_WRAP_ALIGN	8
#define NCR_KW_CHECK	0xa6a6a6a6a6a6a6a6ULL

/* RFC 3394 in place, with AES in ECB mode. The plaintext starts NCR_WRAP_ALIGN bytes in. */
int ncr_kw_encrypt(struct crypto_skcipher *tfm, u8 *data, size_t len);
int ncr_kw_decrypt(struct crypto_skcipher *tfm, u8 *data, size_t len);

/* The same with another check value, which unwrapping leaves at the start for the caller. */
int ncr_kw_wrap(struct crypto_skcipher *tfm, u64 check, u8 *data, size_t len);
int ncr_kw_unwrap(struct crypto_skcipher *tfm, u8 *data, size_t len);

#endif /* _NCR_KEYWRAP_H */
