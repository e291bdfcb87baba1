/* SPDX-License-Identifier: GPL-2.0-only */
/* The ioctls, by the file that holds each. */
#ifndef _NCR_CALLS_H
#define _NCR_CALLS_H

#include <linux/ncr.h>

struct ncr_key;
struct ncr_request;
struct ncr_session;

/* key_calls.c */
struct ncr_key *ncr_key_begin(struct ncr_request *req, enum ncr_origin origin);
long ncr_call_generate(struct ncr_request *req);
long ncr_call_generate_pair(struct ncr_request *req);
long ncr_call_import(struct ncr_request *req);
long ncr_call_copy(struct ncr_request *req);
long ncr_call_close(struct ncr_request *req);
long ncr_call_info(struct ncr_request *req);
long ncr_call_export(struct ncr_request *req);
long ncr_call_usage(struct ncr_request *req);

/* derive.c */
long ncr_call_derive(struct ncr_request *req);

/* wrap.c */
const struct ncr_wrapper *ncr_wrapper_find(struct ncr_request *req, u32 use, struct ncr_key **kek);
long ncr_call_wrap(struct ncr_request *req);

/* unwrap.c */
long ncr_call_unwrap(struct ncr_request *req);

/* storage.c */
long ncr_call_seal(struct ncr_request *req);
long ncr_call_unseal(struct ncr_request *req);
long ncr_call_reseal(struct ncr_request *req);

/* status.c */
long ncr_call_status(struct ncr_request *req);

/* session.c */
void ncr_session_put(struct ncr_session *session);
long ncr_session_init(struct ncr_request *req);
long ncr_session_update(struct ncr_request *req);
long ncr_session_final(struct ncr_request *req);
long ncr_session_once(struct ncr_request *req);
long ncr_session_abort(struct ncr_request *req);

#endif /* _NCR_CALLS_H */
