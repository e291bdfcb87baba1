/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_STORAGE_H
#define _NCR_STORAGE_H

struct ncr_request;

long ncr_call_seal(struct ncr_request *req);
long ncr_call_unseal(struct ncr_request *req);
long ncr_call_reseal(struct ncr_request *req);

#endif /* _NCR_STORAGE_H */
