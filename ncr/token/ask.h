/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_ASK_H
#define _NCR_TOKEN_ASK_H

#include "link.h"

struct ncr_exchange *ncr_ask_new(enum ncr_wire_service service, size_t len);
void ncr_ask_free(struct ncr_exchange *exchange);
int ncr_ask_and_wait(struct ncr_token *token, struct ncr_exchange *exchange);
void ncr_ask_deliver(struct work_struct *done_work);

DEFINE_FREE(exchange, struct ncr_exchange *, ncr_ask_free(_T))

#endif /* _NCR_TOKEN_ASK_H */
