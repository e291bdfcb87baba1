/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ciphers that key files are encrypted with. */
#ifndef NCRTOOL_KEYFILE_CIPHER_H
#define NCRTOOL_KEYFILE_CIPHER_H

#include "common/bytes.h"

#define CIPHER_MAX_KEY	64
#define CIPHER_MAX_IV	16

struct cipher_mode;
struct ltc_cipher_descriptor;

struct cipher {
	const char *name;	/* OpenSSL's */
	const char *ssh_name;	/* this and the OID may be empty */
	const char *oid;
	const struct ltc_cipher_descriptor *block;
	const struct cipher_mode *mode;
	size_t key_len, iv_len;
};

struct cipher_mode {
	/* In place. Returns false if it cannot, or if the tag that follows @data is wrong. */
	bool (*decrypt)(const struct cipher *cipher, const uint8_t *key, const uint8_t *iv,
			uint8_t *data, size_t len);
	bool whole_blocks;
	size_t tag_len;
};

/* By any of its three names. NULL if there is none. */
const struct cipher *cipher_find(struct bytes name);

#endif /* NCRTOOL_KEYFILE_CIPHER_H */
