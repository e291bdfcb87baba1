/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_HANDSHAKE_H
#define _NCR_TOKEN_HANDSHAKE_H

#include "link.h"

size_t ncr_handshake_send(struct ncr_token *token, union ncr_datagram *datagram, ktime_t now);
bool ncr_handshake_receive(struct ncr_token *token, const struct ncr_wire_welcome *welcome,
			   ktime_t now);

bool ncr_handshake_asleep(struct ncr_token *token, ktime_t now);
const char *ncr_cert_fault(const struct ncr_cert *cert, const u8 *domain_key,
			   enum ncr_cert_role role, const u8 *key);
bool ncr_cert_is_current(const struct ncr_cert *cert);

#endif /* _NCR_TOKEN_HANDSHAKE_H */
