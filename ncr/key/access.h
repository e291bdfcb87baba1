/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_ACCESS_H
#define _NCR_ACCESS_H

#include <linux/ncr.h>

struct ncr_key;
struct ncr_key_type;
struct ncr_policy;
struct ncr_request;

/* For @use: hold the key, see its public half, copy it or seal it. */
#define NCR_USE_HOLD 0

int ncr_access_key(struct ncr_request *req, struct ncr_key *key, u32 use);
bool ncr_access_needs_secret(const struct ncr_key *key, u32 use);
int ncr_access_purpose(const struct ncr_key *key, enum ncr_purpose purpose);
bool ncr_access_is_admin(void);
bool ncr_access_admin_may_use(const struct ncr_policy *policy);
int ncr_access_admin(struct ncr_request *req, const char *action);
int ncr_access_one_way(struct ncr_request *req, u32 use);
int ncr_access_type(struct ncr_request *req, const struct ncr_key_type *type);
int ncr_access_size(struct ncr_request *req, const struct ncr_key *key);

#endif /* _NCR_ACCESS_H */
