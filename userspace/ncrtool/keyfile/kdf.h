/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keys from the parser's password. A file chooses the cost, so each function charges for it. */
#ifndef NCRTOOL_KEYFILE_KDF_H
#define NCRTOOL_KEYFILE_KDF_H

#include <nettle/nettle-meta.h>

#include "parser.h"

/* For a whole file, in iterations of a hash. That is some ten seconds. */
#define KDF_MAX_WORK	(1U << 24)
#define KDF_MAX_MEMORY	(512U << 20)

struct kdf {
	const struct nettle_hash *hash;
	struct bytes salt;
	uint64_t iterations;
};

/* What a PKCS#12 derivation is for. */
enum kdf_purpose { KDF_KEY = 1, KDF_IV = 2, KDF_MAC = 3 };

/* By the OID of the hash or of its HMAC. NULL if there is none. */
const struct nettle_hash *kdf_hash(const char *oid);

/* PBKDF1, which OpenSSL continues beyond one digest. */
int kdf_pbkdf1(struct parser *parser, const struct kdf *kdf, uint8_t *out, size_t len);
int kdf_pbkdf2(struct parser *parser, const struct kdf *kdf, uint8_t *out, size_t len);
int kdf_pkcs12(struct parser *parser, const struct kdf *kdf, enum kdf_purpose purpose,
	       uint8_t *out, size_t len);
/* These two have no use for kdf->hash. scrypt's N is kdf->iterations. */
int kdf_scrypt(struct parser *parser, const struct kdf *kdf, uint64_t r, uint64_t p, uint8_t *out,
	       size_t len);
int kdf_bcrypt(struct parser *parser, const struct kdf *kdf, uint8_t *out, size_t len);

/* These return -EKEYREJECTED unless @mac is that of @data. The second is PKCS#12's own. */
int kdf_check_hmac(struct parser *parser, const struct nettle_hash *hash, struct bytes key,
		   struct bytes data, struct bytes mac);
int kdf_check_mac(struct parser *parser, const struct kdf *kdf, struct bytes data,
		  struct bytes mac);

#endif /* NCRTOOL_KEYFILE_KDF_H */
