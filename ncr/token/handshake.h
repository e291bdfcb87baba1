/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_HANDSHAKE_H
#define _NCR_TOKEN_HANDSHAKE_H

#include "link.h"

size_t ncr_handshake_send(struct ncr_token *token, union ncr_datagram *datagram, ktime_t now);
bool ncr_handshake_receive(struct ncr_token *token, const struct ncr_wire_welcome *welcome,
			   ktime_t now);

#endif /* _NCR_TOKEN_HANDSHAKE_H */
