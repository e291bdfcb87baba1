/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_CALLS_H
#define _NCR_TOKEN_CALLS_H

#include <linux/uidgid.h>

struct ncr_request;

long ncr_call_token_attach(struct ncr_request *req);
long ncr_call_token_remove(struct ncr_request *req);
long ncr_call_token_status(struct ncr_request *req);
long ncr_call_token_watch(struct ncr_request *req);
long ncr_call_token_lock(struct ncr_request *req);
long ncr_call_token_unlock(struct ncr_request *req);
long ncr_call_token_list_keks(struct ncr_request *req);
long ncr_call_token_terms(struct ncr_request *req);
long ncr_call_token_attest(struct ncr_request *req);

/* The request's OWNER, if the caller may act for that user, or else the caller. */
int ncr_token_named_user(struct ncr_request *req, kuid_t *uid);

#endif /* _NCR_TOKEN_CALLS_H */
