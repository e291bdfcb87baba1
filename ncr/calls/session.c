// SPDX-License-Identifier: GPL-2.0-only
/* Sessions: the life of one operation, whatever its algorithm. */

#include <linux/cred.h>
#include <linux/nospec.h>
#include <linux/slab.h>

#include "calls.h"
#include "file.h"
#include "key/access.h"
#include "key/handle.h"
#include "key/key.h"
#include "key/tally.h"
#include "ops/algorithm.h"
#include "ops/method.h"

/* The flag that each operation needs of its key, and the attributes that it adds. */
static const struct {
	u32 use;
	u64 init;
	u64 final;
} operations[] = {
	[NCR_OP_ENCRYPT]	= { NCR_KEY_ENCRYPT, .init = ATTR(KEY) },
	[NCR_OP_DECRYPT]	= { NCR_KEY_DECRYPT, .init = ATTR(KEY) },
	[NCR_OP_SIGN]		= { NCR_KEY_SIGN, .init = ATTR(KEY) },
	[NCR_OP_VERIFY]		= { NCR_KEY_VERIFY, .init = ATTR(KEY), .final = ATTR(SIGNATURE) },
	[NCR_OP_DIGEST]		= {},
};

void ncr_session_put(struct ncr_session *session)
{
	if (!refcount_dec_and_test(&session->ref))
		return;
	if (session->alg->method->release)
		session->alg->method->release(session);
	ncr_held_free(&session->held);
	ncr_key_put(session->key);
	mutex_destroy(&session->lock);
	kfree_sensitive(session);
}

static int choose_key(struct ncr_session *session, struct ncr_request *req)
{
	u64 wanted = operations[session->op].init;
	struct ncr_key *key;
	int err;

	err = ncr_attrs_expect(req, req->attrs.present & ATTR(KEY), wanted, 0);
	if (err || !wanted)
		return err;

	key = ncr_request_key(req, NCR_ATTR_KEY, operations[session->op].use);
	if (IS_ERR(key))
		return PTR_ERR(key);
	session->key = ncr_key_get(key);
	return ncr_algorithm_check_key(req, session->alg, key);
}

static struct ncr_session *session_new(struct ncr_request *req, bool once)
{
	u32 op = ncr_attr_u32(&req->attrs, NCR_ATTR_OPERATION, 0);
	const struct ncr_algorithm_type *alg = ncr_algorithm_find(req);
	struct ncr_session *session;
	int err;

	if (IS_ERR(alg))
		return ERR_CAST(alg);
	if (!op || op >= ARRAY_SIZE(operations))
		return ERR_PTR(ncr_fail(req, -EOPNOTSUPP, "operation %u is unknown", op));
	if (!alg->method || !(alg->method->operations & BIT(op)))
		return ERR_PTR(ncr_algorithm_refuse(req, alg));

	session = kzalloc(struct_size(session, state, alg->method->state_size), GFP_KERNEL_ACCOUNT);
	if (!session)
		return ERR_PTR(-ENOMEM);
	refcount_set(&session->ref, 1);
	mutex_init(&session->lock);
	session->owner = current_euid();
	session->op = array_index_nospec(op, ARRAY_SIZE(operations));
	session->once = once;
	session->alg = alg;

	err = choose_key(session, req) ?: alg->method->init(session, req);
	if (err) {
		ncr_session_put(session);
		return ERR_PTR(err);
	}
	return session;
}

long ncr_session_init(struct ncr_request *req)
{
	struct ncr_session *session = session_new(req, false);
	int handle;

	if (IS_ERR(session))
		return PTR_ERR(session);
	handle = ncr_file_add_session(req, session);
	if (handle < 0)
		ncr_session_put(session);
	return handle;
}

static int check_step_attrs(const struct ncr_session *session, struct ncr_request *req, bool final)
{
	u64 present = req->attrs.present;

	if ((present & ATTR(INPUT)) && (present & ATTR(INPUT_KEY)))
		return ncr_fail(req, -EINVAL, "the input is either data or a key");
	return ncr_attrs_expect(req, present & (ATTR(INPUT_KEY) | ATTR(SIGNATURE)),
				final ? operations[session->op].final : 0,
				session->alg->optional);
}

/* A signature counts when it is made, and a cipher as soon as it could give anything out. */
static int count_step(struct ncr_session *session, struct ncr_request *req, bool final)
{
	u32 use = operations[session->op].use;
	int err = req->input_key ? ncr_tally_use(req, req->input_key, NCR_KEY_HASHABLE) : 0;

	if (err || !session->key || session->counted || !(final || use & NCR_KEY_CRYPTS))
		return err;
	session->counted = true;
	return ncr_tally_use(req, session->key, use);
}

/* Feeds the session once. Sets @session->ended if nothing more can be done with it. */
static long session_step(struct ncr_session *session, struct ncr_request *req, bool final)
{
	const struct ncr_method *method = session->alg->method;
	ssize_t needed;
	int err;

	err = check_step_attrs(session, req, final);
	if (err)
		return err;

	needed = method->measure(session, req, final);
	if (needed < 0 || (req->call.flags & NCR_CALL_MEASURE))
		return needed;
	err = ncr_request_room(req, needed);
	if (err)
		return err;

	err = count_step(session, req, final) ?: method->update(session, req);
	if (!err && final)
		err = method->final(session, req);
	session->ended = err || final;
	return err ?: req->written;
}

long ncr_session_once(struct ncr_request *req)
{
	struct ncr_session *session = session_new(req, true);
	long result;

	if (IS_ERR(session))
		return PTR_ERR(session);
	result = session_step(session, req, true);
	ncr_session_put(session);
	return result;
}

/* The descriptor may have changed hands, or its holder lost a privilege, since the last call. */
static int check_caller(const struct ncr_session *session, struct ncr_request *req)
{
	if (!uid_eq(session->owner, current_euid()))
		return ncr_fail(req, -EACCES, "the session belongs to another user");
	if (!session->key)
		return 0;
	ncr_request_hold(req, ncr_key_get(session->key));
	return ncr_access_key(req, session->key, operations[session->op].use);
}

static int not_open(struct ncr_request *req, u32 handle)
{
	return ncr_fail(req, -ESTALE, "session handle %u is not open", handle);
}

static long locked_step(struct ncr_session *session, u32 handle, struct ncr_request *req,
			bool final)
{
	long result;

	if (mutex_lock_killable(&session->lock))
		return -EINTR;
	if (session->ended) {
		result = not_open(req, handle);
	} else {
		result = session_step(session, req, final);
		if (session->ended)
			ncr_file_close_session(req->file, handle);
	}
	mutex_unlock(&session->lock);
	return result;
}

static long session_resume(struct ncr_request *req, bool final)
{
	u32 handle = ncr_attr_u32(&req->attrs, NCR_ATTR_SESSION, 0);
	struct ncr_session *session = ncr_file_get_session(req->file, handle);
	long result;

	if (!session)
		return not_open(req, handle);
	result = check_caller(session, req) ?: locked_step(session, handle, req, final);
	ncr_session_put(session);
	return result;
}

long ncr_session_update(struct ncr_request *req)
{
	return session_resume(req, false);
}

long ncr_session_final(struct ncr_request *req)
{
	return session_resume(req, true);
}

long ncr_session_abort(struct ncr_request *req)
{
	u32 handle = ncr_attr_u32(&req->attrs, NCR_ATTR_SESSION, 0);

	return ncr_file_close_session(req->file, handle) ? 0 : not_open(req, handle);
}
