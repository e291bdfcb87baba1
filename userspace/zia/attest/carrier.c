// SPDX-License-Identifier: GPL-2.0-or-later
#include "carrier.h"

#include <ncr/token.h>

#include "common/kernel.h"
#include "common/memory.h"

static ssize_t carrier_carry(void *token, const uint8_t *request, size_t len, uint8_t *reply,
			     size_t room)
{
	return ncr_token_attest(kernel(), *(uint32_t *)token, request, len, reply, room);
}

struct prover *prover_for_token(uint32_t *token)
{
	return allocated(prover_new(TPM_DEVICE, IMA_LOG_PATH, carrier_carry, token));
}
