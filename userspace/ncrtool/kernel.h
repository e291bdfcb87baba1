/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The connection to the kernel, and what it says of keys. */
#ifndef NCRTOOL_KERNEL_H
#define NCRTOOL_KERNEL_H

#include <ncr/ncr.h>

#include "keyfile/bytes.h"

/* Connects on first use. */
struct ncr *kernel(void);
const struct ncr_params *kernel_status(void);
/* Bytes that Ed25519 and AEAD decryption take. */
uint32_t kernel_max_input(void);
const struct ncr_params *kernel_key_info(int key);

void random_fill(void *buffer, size_t len);

/* Its data is NULL if the attribute is absent. */
struct bytes attribute(const struct ncr_params *params, enum ncr_attr attr);
/* The SubjectPublicKeyInfo of a key that has a public half. */
struct bytes public_der(const struct ncr_params *key);

#endif /* NCRTOOL_KERNEL_H */
