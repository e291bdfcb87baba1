/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_LOAN_H
#define _NCR_TOKEN_LOAN_H

#include "exchange.h"

/* These need the token's lock. */
void ncr_loan_serve(struct ncr_token *token, struct ncr_exchange *exchange);
bool ncr_loan_is_unplugged(const struct ncr_token *token);
/* When to ask that again. */
ktime_t ncr_loan_next_look(const struct ncr_token *token);
void ncr_loan_end(struct ncr_token *token);

void ncr_loan_remove_token(struct work_struct *removal_work);

#endif /* _NCR_TOKEN_LOAN_H */
