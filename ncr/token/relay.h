/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_RELAY_H
#define _NCR_TOKEN_RELAY_H

#include "link.h"

int ncr_relay_open(struct ncr_token *token, struct ncr_key *host_key,
		   const struct ncr_cert *host_cert, const u8 *domain_key);

#endif /* _NCR_TOKEN_RELAY_H */
