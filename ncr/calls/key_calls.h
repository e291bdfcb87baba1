/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_KEY_CALLS_H
#define _NCR_KEY_CALLS_H

#include <linux/ncr.h>

struct ncr_key;
struct ncr_request;

struct ncr_key *ncr_key_begin(struct ncr_request *req, enum ncr_origin origin);

long ncr_call_generate(struct ncr_request *req);
long ncr_call_generate_pair(struct ncr_request *req);
long ncr_call_import(struct ncr_request *req);
long ncr_call_copy(struct ncr_request *req);
long ncr_call_close(struct ncr_request *req);
long ncr_call_info(struct ncr_request *req);
long ncr_call_export(struct ncr_request *req);

#endif /* _NCR_KEY_CALLS_H */
