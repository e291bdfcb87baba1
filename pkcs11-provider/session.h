/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_SESSION_H
#define NCR_PKCS11_SESSION_H

#include <sys/queue.h>

#include "find.h"
#include "operation.h"
#include "slot.h"

enum session_use {
	SESSION_IDLE,
	SESSION_BUSY,
	SESSION_WANTED,		/* busy, and another thread may be waiting */
};

struct p11_session {
	CK_SESSION_HANDLE handle;
	struct slot *slot;
	bool writable;
	LIST_ENTRY(p11_session) link;	/* under the module's lock */

	/* Not idle while some thread is between enter and leave. */
	_Atomic enum session_use use;

	/* These belong to that thread. */
	struct operation operations[OPERATION_COUNT];
	struct search search;
};

/*
 * Gives the calling thread the session to itself, without the module's lock.
 * Whoever else wants the session, even to close it, waits for session_leave().
 * Unless that happens, neither takes a lock.
 */
CK_RV session_enter(CK_SESSION_HANDLE handle, struct p11_session **session);
/* Returns @rv. */
CK_RV session_leave(struct p11_session *session, CK_RV rv);

/* Calls @function with the session and the other arguments, between those two. */
#define session_call(handle, function, ...) ({						\
	struct p11_session *entered;							\
											\
	session_enter(handle, &entered) ?:						\
		session_leave(entered, function(entered, ##__VA_ARGS__));		\
})

/* The caller of these two holds the module's lock. */
void session_close_all(void);
/* In the child of fork(), gives up what the parent's other threads and the kernel were doing. */
void session_inherit_all(void);

#endif /* NCR_PKCS11_SESSION_H */
