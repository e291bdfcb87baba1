/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_LOAN_H
#define _NCR_TOKEN_LOAN_H

#include "exchange.h"

/* These need the token's lock. */
void ncr_loan_serve(struct ncr_token *token, struct ncr_exchange *exchange);
void ncr_loan_end(struct ncr_token *token);

void ncr_loan_remove_token(struct work_struct *removal_work);

#endif /* _NCR_TOKEN_LOAN_H */
