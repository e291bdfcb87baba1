/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_LIMITS_H
#define _NCR_LIMITS_H

#include <linux/types.h>

struct ncr_attrs;
struct ncr_key;
struct ncr_policy;
struct ncr_request;

int ncr_limits_read(struct ncr_request *req, struct ncr_policy *policy,
		    const struct ncr_attrs *attrs);
bool ncr_limits_any(const struct ncr_policy *policy);
bool ncr_limits_are_wider(const struct ncr_policy *new, const struct ncr_policy *old);
bool ncr_limits_caller_is_inside(struct ncr_key *key);
int ncr_limits_check_date(struct ncr_request *req, const struct ncr_policy *policy);

#endif /* _NCR_LIMITS_H */
