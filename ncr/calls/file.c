// SPDX-License-Identifier: GPL-2.0-only
/* An open file's life, and its handles of operations in progress. */

#include <linux/slab.h>

#include "base/account.h"
#include "base/request.h"
#include "calls.h"
#include "file.h"
#include "key/handle.h"
#include "key/key.h"
#include "ops/method.h"

struct ncr_file *ncr_file_new(const struct cred *cred)
{
	struct ncr_file *file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return NULL;
	file->account = ncr_account_get(cred);
	if (!file->account) {
		kfree(file);
		return NULL;
	}
	xa_init_flags(&file->keys, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	xa_init_flags(&file->sessions, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	return file;
}

void ncr_file_free(struct ncr_file *file)
{
	unsigned long handle;
	void *entry;

	xa_for_each(&file->sessions, handle, entry) {
		ncr_file_close_session(file, handle);
		cond_resched();
	}
	xa_for_each(&file->keys, handle, entry) {
		ncr_file_close_key(file, handle);
		cond_resched();
	}
	xa_destroy(&file->sessions);
	xa_destroy(&file->keys);
	ncr_account_put(file->account);
	kfree(file);
}

/* On success the handle has taken over the caller's reference. */
int ncr_file_add_session(struct ncr_request *req, struct ncr_session *session)
{
	return ncr_handle_add(req, NCR_RESOURCE_SESSIONS, "sessions", &req->file->sessions,
			      &req->file->next_session, session);
}

struct ncr_session *ncr_file_get_session(struct ncr_file *file, u32 handle)
{
	struct ncr_session *session;

	xa_lock(&file->sessions);
	session = xa_load(&file->sessions, handle);
	if (session)
		refcount_inc(&session->ref);
	xa_unlock(&file->sessions);
	return session;
}

bool ncr_file_close_session(struct ncr_file *file, u32 handle)
{
	struct ncr_session *session = handle ? xa_erase(&file->sessions, handle) : NULL;

	if (!session)
		return false;
	ncr_account_refund(file->account, NCR_RESOURCE_SESSIONS, 1);
	ncr_session_put(session);
	return true;
}
