/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_POLL_H
#define _NCR_TOKEN_POLL_H

#include "link.h"

size_t ncr_poll_send(struct ncr_token *token, union ncr_datagram *datagram, ktime_t now);
bool ncr_poll_receive(struct ncr_token *token, const union ncr_datagram *datagram, size_t len);
void ncr_poll_soon(struct ncr_token *token);

#endif /* _NCR_TOKEN_POLL_H */
