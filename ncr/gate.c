// SPDX-License-Identifier: GPL-2.0-only
/* The gate that every use of a private key passes. */

#include "gate.h"
#include "key.h"

int ncr_gate_check(const struct ncr_key *key)
{
	return 0;
}

const struct ncr_key *ncr_gate_enter(const struct ncr_key *key)
{
	return key;
}

void ncr_gate_leave(const struct ncr_key *key)
{
}
