/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a host and a token say to each other. See Documentation/attestation-formats.md. */
#ifndef ATTEST_MESSAGE_H
#define ATTEST_MESSAGE_H

#include "zia/shared/codec.h"

#define ATTEST_VERSION		1
#define ATTEST_REQUEST_MAX	16384
#define DIGEST_SIZE		32	/* SHA-256 throughout */
#define ATTEST_NONCE_SIZE	32
#define BOOT_PCRS		10	/* numbers 0 to 9 */
#define IMA_PCR			10
#define DETAIL_MAX		1024

enum attest_request {
	ATTEST_CHALLENGE = 1,
	ATTEST_QUOTE,
	ATTEST_LOG,
	ATTEST_OFFER,
	ATTEST_ACTIVATE,
	ATTEST_PROPOSE,
};

/* These numbers are on the wire. Add to the end. */
enum verdict {
	VERDICT_GOOD,
	VERDICT_CONTINUE,
	VERDICT_VERSION,
	VERDICT_MALFORMED,
	VERDICT_TOKEN_FAILED,
	VERDICT_UNKNOWN_TPM,
	VERDICT_AWAITING_OWNER,
	VERDICT_WRONG_SECRET,
	VERDICT_BAD_SIGNATURE,
	VERDICT_BAD_QUOTE,
	VERDICT_WRONG_NONCE,
	VERDICT_STALE,
	VERDICT_AGAIN,
	VERDICT_RESET,
	VERDICT_LOG_GAP,
	VERDICT_LOG_MISMATCH,
	VERDICT_LOG_FULL,
	VERDICT_NO_CRITERIA,
	VERDICT_UNAPPROVED_BOOT,
	VERDICT_UNAPPROVED,
	VERDICT_VIOLATION,
	VERDICT_UNMEASURED,
	VERDICT_REFUSED,
	VERDICT_HOST_FAILED,	/* the agent's own; no token sends it */
	VERDICT_NO_AGENT,	/* likewise */
	VERDICT_COUNT
};

struct attest_reply {
	enum verdict verdict;
	uint32_t period;	/* in seconds */
	uint32_t entries;	/* how much of the host's log the token holds */
	uint32_t unapproved;	/* how many of those it objects to */
	struct bytes body;	/* data after VERDICT_CONTINUE; otherwise a detail, as text */
};

void put_attest_reply(struct writer *out, const struct attest_reply *reply);
/* False if @message is not a reply. One of another version gives VERDICT_VERSION. */
bool attest_reply_parse(struct attest_reply *reply, struct bytes message);

/* What a quote must cover, to be of this nonce and this session. */
void quote_qualifier(uint8_t out[DIGEST_SIZE], const uint8_t nonce[ATTEST_NONCE_SIZE],
		     const uint8_t handshake[DIGEST_SIZE]);

/* One word for scripts, a phrase that a detail may follow, and what to do, which may be "". */
const char *verdict_name(enum verdict verdict);
const char *verdict_meaning(enum verdict verdict);
const char *verdict_remedy(enum verdict verdict);

#endif /* ATTEST_MESSAGE_H */
