/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_HANDLE_H
#define _NCR_HANDLE_H

#include <linux/ncr.h>
#include <linux/xarray.h>

#include "base/account.h"

struct ncr_key;
struct ncr_key_type;
struct ncr_policy;
struct ncr_request;

/*
 * One open of /dev/ncr. Each entry of a table holds a reference, and is charged
 * to whoever opened the file. Handles count upwards and wrap, so that a stale
 * one stays stale for as long as possible.
 */
struct ncr_file {
	struct ncr_account *account;
	struct xarray keys;		/* read under RCU */
	struct xarray sessions;		/* read under its xa_lock */
	u32 next_key;			/* under the xa_lock of keys */
	u32 next_session;		/* under the xa_lock of sessions */
};

int ncr_handle_add(struct ncr_request *req, enum ncr_resource resource, const char *what,
		   struct xarray *table, u32 *next, void *entry);
int ncr_file_inherit_keys(struct ncr_file *file, struct ncr_file *parent);

int ncr_file_add_key(struct ncr_request *req, struct ncr_key *key);
struct ncr_key *ncr_file_get_key(struct ncr_file *file, u32 handle);
bool ncr_file_close_key(struct ncr_file *file, u32 handle);

void ncr_request_hold(struct ncr_request *req, struct ncr_key *key);
struct ncr_key *ncr_request_key(struct ncr_request *req, enum ncr_attr attr, u32 use);
struct ncr_key *ncr_request_key_for(struct ncr_request *req, enum ncr_attr attr,
				    enum ncr_purpose purpose);
struct ncr_key *ncr_request_new_key(struct ncr_request *req, const struct ncr_key_type *type,
				    const struct ncr_policy *policy, enum ncr_origin origin);
void ncr_request_put_keys(struct ncr_request *req);

#endif /* _NCR_HANDLE_H */
