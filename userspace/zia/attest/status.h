/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A token's latest verdict on this host, which the agent leaves for 'zia status'. */
#ifndef ATTEST_STATUS_H
#define ATTEST_STATUS_H

#include <sys/types.h>

#include "message.h"

#define ATTEST_RUN_FOLDER	"/run/zia-attest"
#define ATTEST_SENTENCE_SIZE	(DETAIL_MAX + 256)

struct attest_status {
	enum verdict verdict;		/* see verdict_name() */
	uint32_t period;		/* in seconds; 0 if unknown */
	uint32_t entries;		/* of the IMA log, that the token holds */
	uint32_t unapproved;		/* of those */
	char detail[DETAIL_MAX + 1];	/* such as the first unapproved program; not escaped */
};

/*
 * For the token of that number, in the session with that handshake hash. The verdict is
 * VERDICT_NO_AGENT if no agent runs, and VERDICT_CONTINUE if it has none for this session yet.
 */
void attest_status_read(uint32_t token, const uint8_t handshake[DIGEST_SIZE],
			struct attest_status *status);
/* The verdict, its detail and what to do, as one line that is not escaped. Returns @out. */
const char *attest_status_sentence(char out[ATTEST_SENTENCE_SIZE],
				   const struct attest_status *status);

void attest_status_from_reply(struct attest_status *status, const struct attest_reply *reply);

/* For the agent. Returns a descriptor to keep open, or a negative errno: -EAGAIN if one runs. */
int attest_status_claim(void);
/* Only @owner, and root, can read it: it may name a file. */
int attest_status_write(uint32_t token, uid_t owner, const uint8_t handshake[DIGEST_SIZE],
			const struct attest_status *status);
void attest_status_remove(uint32_t token);

#endif /* ATTEST_STATUS_H */
