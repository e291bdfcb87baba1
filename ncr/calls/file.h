/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_FILE_H
#define _NCR_FILE_H

#include <linux/xarray.h>

struct cred;
struct ncr_key;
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

struct ncr_session;

struct ncr_file *ncr_file_new(const struct cred *cred);
void ncr_file_free(struct ncr_file *file);
int ncr_file_inherit_keys(struct ncr_file *file, struct ncr_file *parent);

int ncr_file_add_key(struct ncr_request *req, struct ncr_key *key);
struct ncr_key *ncr_file_get_key(struct ncr_file *file, u32 handle);
bool ncr_file_close_key(struct ncr_file *file, u32 handle);

int ncr_file_add_session(struct ncr_request *req, struct ncr_session *session);
struct ncr_session *ncr_file_get_session(struct ncr_file *file, u32 handle);
bool ncr_file_close_session(struct ncr_file *file, u32 handle);

#endif /* _NCR_FILE_H */
