/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The token's side of attestation: it judges hosts, and says for how long a session may have
 * trusted KEKs. Single-threaded. Times are milliseconds on a clock that counts suspend.
 */
#ifndef ATTEST_VERIFIER_H
#define ATTEST_VERIFIER_H

#include <stddef.h>
#include <stdint.h>

#define ATTEST_KEY_SIZE		32	/* a host's X25519 key, or an authority's Ed25519 key */
#define ATTEST_HANDSHAKE_SIZE	32
#define ATTEST_REPLY_MAX	2048

struct attest_verifier;
struct attest_state;

/*
 * Keeps its files in @token_dir/attest, where 'zia attest' changes them while the token runs.
 * @authority may sign criteria. Returns NULL if memory is short.
 */
struct attest_verifier *attest_verifier_new(const char *token_dir,
					    const uint8_t authority[ATTEST_KEY_SIZE]);
/* After its sessions. */
void attest_verifier_free(struct attest_verifier *verifier);

/* Removes a host's enrolment and criteria. Its sessions lose their leases. */
void attest_verifier_forget(struct attest_verifier *verifier,
			    const uint8_t host_key[ATTEST_KEY_SIZE]);

/* One for each authenticated handshake with a bound host. Returns NULL if memory is short. */
struct attest_state *attest_session_new(struct attest_verifier *verifier,
					const uint8_t host_key[ATTEST_KEY_SIZE],
					const char *host_name,
					const uint8_t handshake[ATTEST_HANDSHAKE_SIZE]);
/* Takes NULL too. */
void attest_session_free(struct attest_state *session);

/*
 * Answers any bytes, and returns the reply's length. Nonces are used once, so a request that is
 * retransmitted must get the earlier reply instead of a second call.
 */
size_t attest_session_answer(struct attest_state *session, uint64_t now, const uint8_t *request,
			     size_t len, uint8_t reply[ATTEST_REPLY_MAX]);

/* For how much longer the session may have trusted KEKs: 0 if not now. An answer may change it. */
uint32_t attest_session_lease(struct attest_state *session, uint64_t now);

#endif /* ATTEST_VERIFIER_H */
