/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_LENT_H
#define _NCR_LENT_H

struct ncr_request;

long ncr_call_token_lend(struct ncr_request *req);

#endif /* _NCR_LENT_H */
