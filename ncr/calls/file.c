// SPDX-License-Identifier: GPL-2.0-only
/* The handles of an open file. */

#include <linux/slab.h>

#include "base/account.h"
#include "base/request.h"
#include "file.h"
#include "key/key.h"
#include "session.h"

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

/* Charges for @entry and publishes it under the next free handle, which it returns. */
static int add_entry(struct ncr_request *req, enum ncr_resource resource, const char *what,
		     struct xarray *table, u32 *next, void *entry)
{
	struct ncr_account *account = req->file->account;
	u32 handle;
	int err;

	if (!ncr_account_charge(account, resource, 1))
		return ncr_fail(req, -EDQUOT, "this user has too many open %s", what);

	err = xa_alloc_cyclic(table, &handle, entry, xa_limit_31b, next, GFP_KERNEL_ACCOUNT);
	if (err < 0) {
		ncr_account_refund(account, resource, 1);
		return err;
	}
	return handle;
}

/* Gives @key a handle, which takes a reference of its own. */
int ncr_file_add_key(struct ncr_request *req, struct ncr_key *key)
{
	struct ncr_file *file = req->file;
	int handle;

	handle = add_entry(req, NCR_RESOURCE_KEYS, "keys", &file->keys, &file->next_key,
			   ncr_key_get(key));
	if (handle < 0)
		ncr_key_put(key);
	return handle;
}

struct ncr_key *ncr_file_get_key(struct ncr_file *file, u32 handle)
{
	struct ncr_key *key;

	rcu_read_lock();
	key = xa_load(&file->keys, handle);
	if (key && !refcount_inc_not_zero(&key->ref))
		key = NULL;
	rcu_read_unlock();
	return key;
}

bool ncr_file_close_key(struct ncr_file *file, u32 handle)
{
	struct ncr_key *key = handle ? xa_erase(&file->keys, handle) : NULL;

	if (!key)
		return false;
	ncr_account_refund(file->account, NCR_RESOURCE_KEYS, 1);
	ncr_key_put(key);
	return true;
}

static int inherit_key(struct ncr_file *file, u32 handle, struct ncr_key *key)
{
	int err;

	if (!ncr_account_charge(file->account, NCR_RESOURCE_KEYS, 1))
		return -EDQUOT;
	err = xa_insert(&file->keys, handle, key, GFP_KERNEL_ACCOUNT);
	if (err)
		ncr_account_refund(file->account, NCR_RESOURCE_KEYS, 1);
	return err;
}

/* @file is new. A handle confers nothing: access is checked at each use. */
int ncr_file_inherit_keys(struct ncr_file *file, struct ncr_file *parent)
{
	unsigned long handle;
	struct ncr_key *key;
	int err;

	xa_for_each(&parent->keys, handle, key) {
		key = ncr_file_get_key(parent, handle);
		if (!key)
			continue;
		err = inherit_key(file, handle, key);
		if (err) {
			ncr_key_put(key);
			return err;
		}
		cond_resched();
	}
	file->next_key = READ_ONCE(parent->next_key);
	file->next_session = READ_ONCE(parent->next_session);
	return 0;
}

/* On success the handle has taken over the caller's reference. */
int ncr_file_add_session(struct ncr_request *req, struct ncr_session *session)
{
	return add_entry(req, NCR_RESOURCE_SESSIONS, "sessions", &req->file->sessions,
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
