/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file under a PIN or a passphrase: Argon2id, then XChaCha20-Poly1305. */
#ifndef ZIA_SEALED_FILE_H
#define ZIA_SEALED_FILE_H

#include "codec.h"
#include "primitives.h"

#define SEALED_OVERHEAD		76
#define SEALED_MAX_MIB		4096
#define SEALED_SALT_SIZE	16

/* How a secret becomes the file's key. */
struct stretching {
	uint8_t kind;			/* of secret; its meaning is the caller's */
	uint32_t passes;
	uint32_t mib;
	uint8_t salt[SEALED_SALT_SIZE];
};

struct file_key {
	struct stretching how;
	uint8_t key[KEY_SIZE];
};

/* Views of a file's bytes. */
struct sealed_file {
	struct stretching how;
	const uint8_t *nonce;
	struct bytes clear;
	struct bytes head;		/* all that comes before @sealed */
	struct bytes sealed;
};

/* With a new salt. */
struct stretching stretching_new(uint8_t kind, uint32_t mib);
/* Slow. False if there is not enough memory. */
bool file_key_derive(struct file_key *key, const struct stretching *how, const char *secret);

/* -EPROTONOSUPPORT: the version is unknown. -EBADMSG: it is no such file. */
int sealed_parse(struct sealed_file *file, const char magic[4], struct bytes data);
/* False if the key is wrong, the file was changed, or @out has no room. */
bool sealed_open(const struct sealed_file *file, const uint8_t key[KEY_SIZE], struct writer *out);
/* @out must be empty. */
void put_sealed(struct writer *out, const char magic[4], const struct file_key *key,
		struct bytes clear, struct bytes secret);

#endif /* ZIA_SEALED_FILE_H */
