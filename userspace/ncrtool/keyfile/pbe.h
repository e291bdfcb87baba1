/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Password-based encryption. The decrypting functions replace @data with its plaintext, which
 * is one SEQUENCE, or else fail with -EKEYREJECTED.
 */
#ifndef NCRTOOL_KEYFILE_PBE_H
#define NCRTOOL_KEYFILE_PBE_H

#include "asn1.h"
#include "cipher.h"
#include "parser.h"

/* What follows "DEK-Info:" in a traditional PEM file. */
struct pbe_header {
	const struct cipher *cipher;
	uint8_t iv[CIPHER_MAX_IV];
};

int pbe_take_header(struct parser *parser, const char **text, struct pbe_header *header);
int pbe_decrypt_pem(struct parser *parser, const struct pbe_header *header, struct bytes *data);

/* PBES1, PBES2 and PKCS#12's own schemes. */
int pbe_decrypt(struct parser *parser, const struct asn1_typed *algorithm, struct bytes *data);

/* RFC 9579. Returns -EKEYREJECTED unless @mac is that of @data. */
int pbe_check_pbmac1(struct parser *parser, struct bytes params, struct bytes data,
		     struct bytes mac);

#endif /* NCRTOOL_KEYFILE_PBE_H */
