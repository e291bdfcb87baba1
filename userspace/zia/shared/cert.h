/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The domain's certificates, and the requests that devices make for them. */
#ifndef ZIA_CERT_H
#define ZIA_CERT_H

#include <linux/ncr_token.h>

#include "common/bytes.h"

#define PUBLIC_KEY_SIZE	32	/* X25519 for a device, Ed25519 for the authority */
#define SEED_SIZE	32
#define SIGNATURE_SIZE	64
#define NAME_SIZE	33	/* of a host, token or user, with its terminator */

/* A device's public keys. */
struct cert_request {
	enum ncr_cert_role role;
	uint8_t key[PUBLIC_KEY_SIZE];		/* for sessions */
	uint8_t box_key[PUBLIC_KEY_SIZE];	/* a token's, for KEKs; a host's is zeros */
};

const char *role_name(enum ncr_cert_role role);
/* Up to 32 ASCII letters, digits and "._-@", starting with a letter, a digit or '_'. */
bool name_is_valid(const char *name);

/* One word, with a checksum. Parsing dies unless @text is such a word. */
const char *cert_request_format(const struct cert_request *request);
struct cert_request cert_request_parse(const char *text);
/* What people compare: 128 bits of the key's SHA-256. */
const char *fingerprint(const uint8_t key[PUBLIC_KEY_SIZE]);

void authority_public_key(uint8_t key[PUBLIC_KEY_SIZE], const uint8_t seed[SEED_SIZE]);
/* @message begins with a magic that nothing else signed by the authority has. */
void authority_sign(uint8_t signature[SIGNATURE_SIZE], const uint8_t seed[SEED_SIZE],
		    struct bytes message);

void cert_issue(struct ncr_cert *cert, const uint8_t seed[SEED_SIZE], enum ncr_cert_role role,
		const uint8_t key[PUBLIC_KEY_SIZE], const char *name, unsigned int days);
bool cert_is_well_formed(const struct ncr_cert *cert);
/* All but the dates. */
bool cert_is_authentic(const struct ncr_cert *cert, enum ncr_cert_role role,
		       const uint8_t authority[PUBLIC_KEY_SIZE]);
bool cert_is_current(const struct ncr_cert *cert);
uint64_t cert_expiry(const struct ncr_cert *cert);

#endif /* ZIA_CERT_H */
