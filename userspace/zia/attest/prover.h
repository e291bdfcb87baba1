/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host's side of attestation, towards one token. */
#ifndef ATTEST_PROVER_H
#define ATTEST_PROVER_H

#include "ima-reader.h"
#include "status.h"
#include "tpm.h"

/* Carries a request to the token. Returns the reply's length, or a negative errno. */
typedef ssize_t attest_carrier_t(void *context, const uint8_t *request, size_t len, uint8_t *reply,
				 size_t room);

struct prover;

/* The paths must outlive it. Opens nothing yet. NULL if memory is short. */
struct prover *prover_new(const char *tpm_path, const char *log_path, attest_carrier_t *carry,
			  void *context);
void prover_free(struct prover *prover);

/*
 * Does what it takes to get the token's verdict on a new quote: that may be to offer the TPM for
 * enrolment, or to send entries. Returns 0, or the carrier's error.
 */
int prover_refresh(struct prover *prover, const uint8_t handshake[DIGEST_SIZE],
		   struct attest_status *status);
/* Sends criteria. Gives VERDICT_GOOD if they now hold, and VERDICT_AWAITING_OWNER if they wait. */
int prover_propose(struct prover *prover, const uint8_t *text, size_t len,
		   struct attest_status *status);

#endif /* ATTEST_PROVER_H */
