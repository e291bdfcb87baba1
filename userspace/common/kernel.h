/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The connection to the kernel, and what it says of keys. */
#ifndef COMMON_KERNEL_H
#define COMMON_KERNEL_H

#include <ncr/ncr.h>

#include "bytes.h"

/* Returns @result of a libncr call unless it is an error: then dies, adding ncr_error(). */
__printf(2, 3) ssize_t must(ssize_t result, const char *fmt, ...);
/* Takes over a buffer from libncr. */
struct bytes adopt(uint8_t *data, size_t len);

/* Connects on first use. */
struct ncr *kernel(void);
const struct ncr_params *kernel_status(void);
/* Bytes that Ed25519 and AEAD decryption take. */
uint32_t kernel_max_input(void);
const struct ncr_params *kernel_key_info(int key);

/* Its data is NULL if the attribute is absent. */
struct bytes attribute(const struct ncr_params *params, enum ncr_attr attr);
/* The SubjectPublicKeyInfo of a key that has a public half. */
struct bytes public_der(const struct ncr_params *key);

#endif /* COMMON_KERNEL_H */
