// SPDX-License-Identifier: GPL-2.0-only
/* Keys by their handles, and the references that a call holds. */

#include "access.h"
#include "base/request.h"
#include "handle.h"
#include "key.h"
#include "tally.h"

/* A file may have this many keys, and as many sessions, though its user's others have the rest. */
#define FIRST_HANDLES	8

static bool has_few(struct xarray *table)
{
	unsigned int count = 0;
	unsigned long handle;
	void *entry;

	xa_for_each(table, handle, entry) {
		if (++count == FIRST_HANDLES)
			return false;
	}
	return true;
}

/* Charges for @entry and publishes it under the next free handle, which it returns. */
int ncr_handle_add(struct ncr_request *req, enum ncr_resource resource, const char *what,
		   struct xarray *table, u32 *next, void *entry)
{
	struct ncr_account *account = req->file->account;
	u32 handle;
	int err;

	if (!ncr_account_charge(account, resource, 1) &&
	    !(has_few(table) && ncr_account_charge_reserve(account, resource)))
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
	int handle, err;

	err = key->policy.limits.rate ? ncr_tally_attach(key, true) : 0;
	if (err)
		return err;
	handle = ncr_handle_add(req, NCR_RESOURCE_KEYS, "keys", &file->keys, &file->next_key,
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

/* Takes over a reference to @key. No call involves more keys than there is room for. */
void ncr_request_hold(struct ncr_request *req, struct ncr_key *key)
{
	if (WARN_ON_ONCE(req->key_count == ARRAY_SIZE(req->keys)))
		return;
	req->keys[req->key_count++] = key;
	req->wipe_stack |= key->class == NCR_CLASS_SECRET;
}

/* The key whose handle is in @attr, if the caller may put it to @use. */
struct ncr_key *ncr_request_key(struct ncr_request *req, enum ncr_attr attr, u32 use)
{
	u32 handle = ncr_attr_u32(&req->attrs, attr, 0);
	struct ncr_key *key = ncr_file_get_key(req->file, handle);
	int err;

	if (!key)
		return ERR_PTR(ncr_fail(req, -ESTALE, "key handle %u is not open", handle));
	ncr_request_hold(req, key);
	err = ncr_access_key(req, key, use);
	return err ? ERR_PTR(err) : key;
}

/* The key whose handle is in @attr, if the kernel may put it to @purpose for the caller. */
struct ncr_key *ncr_request_key_for(struct ncr_request *req, enum ncr_attr attr,
				    enum ncr_purpose purpose)
{
	struct ncr_key *key = ncr_request_key(req, attr, NCR_USE_HOLD);
	int err;

	if (IS_ERR(key))
		return key;
	err = ncr_access_purpose(key, purpose);
	if (err)
		return ERR_PTR(ncr_fail(req, err, "the key %s", err == -EPERM ?
					"has another purpose" : "belongs to another user"));
	return key;
}

/* A key with no value yet. It goes when the call ends, unless it has got a handle. */
struct ncr_key *ncr_request_new_key(struct ncr_request *req, const struct ncr_key_type *type,
				    const struct ncr_policy *policy, enum ncr_origin origin)
{
	struct ncr_key *key = ncr_key_new(type, policy, origin);

	if (!key)
		return ERR_PTR(-ENOMEM);
	ncr_request_hold(req, key);
	req->wipe_stack = true;
	return key;
}

void ncr_request_put_keys(struct ncr_request *req)
{
	while (req->key_count)
		ncr_key_put(req->keys[--req->key_count]);
}
