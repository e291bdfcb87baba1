/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_STATUS_H
#define _NCR_STATUS_H

struct ncr_request;

long ncr_call_status(struct ncr_request *req);

#endif /* _NCR_STATUS_H */
