/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_METHOD_H
#define _NCR_METHOD_H

#include <linux/mutex.h>
#include <linux/refcount.h>
#include <linux/uidgid.h>

#include "base/request.h"
#include "held.h"

struct ncr_session;

/*
 * How a family of algorithms runs in a session. Each step sees a request whose
 * input and output it consumes. @measure comes first, and then either @update
 * alone or @update and @final; they may rely on the room that it asked for.
 */
struct ncr_method {
	u32 operations;			/* a mask of enum ncr_operation */
	size_t state_size;
	int (*init)(struct ncr_session *session, struct ncr_request *req);
	/* Checks all that can be checked, and returns the output's length. Changes nothing. */
	ssize_t (*measure)(struct ncr_session *session, struct ncr_request *req, bool final);
	int (*update)(struct ncr_session *session, struct ncr_request *req);
	int (*final)(struct ncr_session *session, struct ncr_request *req);
	/* Optional. Also called after a failed @init. The state is then wiped. */
	void (*release)(struct ncr_session *session);
};

struct ncr_session {
	refcount_t ref;			/* one for its handle, one for each call */
	kuid_t owner;
	enum ncr_operation op;
	bool once;			/* the first call is the last, and has all the input */
	const struct ncr_algorithm_type *alg;
	struct ncr_key *key;		/* a reference; NULL in a digest */

	struct mutex lock;		/* guards what follows, once there is a handle */
	bool ended;
	bool counted;			/* as a use of @key */
	struct ncr_held held;
	u8 state[] __aligned(sizeof(u64));
};

static inline void *ncr_session_state(struct ncr_session *session)
{
	return session->state;
}

#endif /* _NCR_METHOD_H */
