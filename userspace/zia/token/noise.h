/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The responder of Noise_XX_25519_ChaChaPoly_SHA256. */
#ifndef TOKEN_NOISE_H
#define TOKEN_NOISE_H

#include "vault.h"

/* Between the second message and the third. */
struct noise {
	uint8_t chaining_key[KEY_SIZE];
	uint8_t hash[NCR_WIRE_HASH_SIZE];
	uint8_t key[KEY_SIZE];
	uint8_t ephemeral[KEY_SIZE];
	uint64_t nonce;
};

/* What a handshake proves, and gives. The certificate is still to be checked. */
struct noise_result {
	uint8_t host_key[PUBLIC_KEY_SIZE];
	struct ncr_cert cert;
	uint8_t hash[NCR_WIRE_HASH_SIZE];
	uint8_t receive_key[KEY_SIZE];
	uint8_t send_key[KEY_SIZE];
};

/* Fills in all of @welcome but its header. */
bool noise_welcome(struct noise *noise, const struct identity *identity,
		   const struct ncr_wire_hello *hello, struct ncr_wire_welcome *welcome);
/* Whether @finish begins as the answer to this handshake does. It costs no public-key work. */
bool noise_expects(const struct noise *noise, const struct ncr_wire_finish *finish);
bool noise_finish(const struct noise *noise, const struct ncr_wire_finish *finish,
		  struct noise_result *result);

/* These add, or take off, NCR_WIRE_TAG_SIZE bytes. */
void noise_seal(uint8_t *out, const uint8_t key[KEY_SIZE], uint64_t nonce, struct bytes associated,
		struct bytes plain);
bool noise_open(uint8_t *out, const uint8_t key[KEY_SIZE], uint64_t nonce, struct bytes associated,
		struct bytes sealed);

#endif /* TOKEN_NOISE_H */
