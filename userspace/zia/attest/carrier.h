/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A prover with this host's own TPM and log, whose messages go through the kernel's session. */
#ifndef ATTEST_CARRIER_H
#define ATTEST_CARRIER_H

#include "prover.h"

/* @token must outlive it. Dies if it cannot. */
struct prover *prover_for_token(uint32_t *token);

#endif /* ATTEST_CARRIER_H */
