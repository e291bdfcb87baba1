// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "handle.h"
#include "module.h"
#include "session.h"
#include "table.h"

/* All under the module's lock. A handle is not used again, even after C_Finalize(). */
static LIST_HEAD(, p11_session) sessions;
static struct table table;

static bool claim_if_idle(void *item)
{
	enum session_use idle = SESSION_IDLE;
	struct p11_session *session = item;

	return atomic_compare_exchange_strong(&session->use, &idle, SESSION_BUSY);
}

/* Takes the session once no thread is in it. NULL if it does not exist, or no longer does. */
static struct p11_session *session_await(CK_SESSION_HANDLE handle)
{
	for (;;) {
		struct p11_session *session = table_get(&table, handle);

		if (!session || atomic_exchange(&session->use, SESSION_WANTED) == SESSION_IDLE)
			return session;
		module_wait();
	}
}

CK_RV session_enter(CK_SESSION_HANDLE handle, struct p11_session **session)
{
	CK_RV rv;

	*session = module_is_running() ? table_claim(&table, handle, claim_if_idle) : NULL;
	if (*session)
		return CKR_OK;

	rv = module_enter();
	if (rv)
		return rv;
	*session = session_await(handle);
	module_unlock();
	return *session ? CKR_OK : CKR_SESSION_HANDLE_INVALID;
}

CK_RV session_leave(struct p11_session *session, CK_RV rv)
{
	if (atomic_exchange(&session->use, SESSION_IDLE) == SESSION_WANTED) {
		module_lock();
		module_wake();
		module_unlock();
	}
	return rv;
}

static CK_RV open_session(struct slot *slot, CK_FLAGS flags, CK_SESSION_HANDLE *handle)
{
	bool writable = flags & CKF_RW_SESSION;
	struct p11_session *session;

	if (!handle)
		return CKR_ARGUMENTS_BAD;
	if (slot_is_free(slot))
		return CKR_TOKEN_NOT_RECOGNIZED;
	if (!(flags & CKF_SERIAL_SESSION))
		return CKR_SESSION_PARALLEL_NOT_SUPPORTED;
	if (!writable && slot->logged_in && slot->user == CKU_SO)
		return CKR_SESSION_READ_WRITE_SO_EXISTS;

	session = malloc(sizeof(*session));
	if (!session)
		return CKR_HOST_MEMORY;
	*session = (struct p11_session){ .slot = slot, .writable = writable };
	session->handle = table_reserve(&table);
	if (!session->handle) {
		free(session);
		return CKR_HOST_MEMORY;
	}
	table_set(&table, session->handle, session);
	LIST_INSERT_HEAD(&sessions, session, link);
	slot->sessions++;
	slot->writable += writable;
	*handle = session->handle;
	return CKR_OK;
}

CK_RV C_OpenSession(CK_SLOT_ID id, CK_FLAGS flags, void *application __attribute__((unused)),
		    CK_NOTIFY notify __attribute__((unused)), CK_SESSION_HANDLE *handle)
{
	struct slot *slot;
	CK_RV rv = slot_enter(id, &slot);

	if (rv)
		return rv;
	rv = open_session(slot, flags, handle);
	module_unlock();
	return rv;
}

/* @flags name operations as they do in a mechanism's description. */
static CK_RV cancel_session(struct p11_session *session, CK_FLAGS flags)
{
	operation_cancel(session, flags);
	if (flags & CKF_FIND_OBJECTS)
		find_end(&session->search);
	return CKR_OK;
}

CK_RV C_SessionCancel(CK_SESSION_HANDLE handle, CK_FLAGS flags)
{
	return session_call(handle, cancel_session, flags);
}

static CK_RV close_session(CK_SESSION_HANDLE handle)
{
	struct p11_session *session = session_await(handle);
	struct slot *slot;

	if (!session)
		return CKR_SESSION_HANDLE_INVALID;
	slot = session->slot;
	slot->writable -= session->writable;
	if (--slot->sessions == 0)
		slot_set_login(slot, false, CKU_USER);

	table_remove(&table, handle);
	LIST_REMOVE(session, link);
	cancel_session(session, ~0UL);
	handle_drop_session(handle);
	free(session);
	return CKR_OK;
}

CK_RV C_CloseSession(CK_SESSION_HANDLE handle)
{
	CK_RV rv = module_enter();

	if (rv)
		return rv;
	rv = close_session(handle);
	module_unlock();
	return rv;
}

static CK_SESSION_HANDLE first_in_slot(const struct slot *slot)
{
	const struct p11_session *session;

	LIST_FOREACH(session, &sessions, link) {
		if (session->slot == slot)
			return session->handle;
	}
	return CK_INVALID_HANDLE;
}

/* Closing may drop the lock, so each turn looks at the list anew. */
static void close_slot(const struct slot *slot)
{
	while (slot->sessions)
		close_session(first_in_slot(slot));
}

/* Sessions outlast a departure, so they can be closed during one. */
CK_RV C_CloseAllSessions(CK_SLOT_ID id)
{
	CK_RV rv = module_enter();
	const struct slot *slot;

	if (rv)
		return rv;
	slot = slot_find(id);
	if (!slot)
		rv = CKR_SLOT_ID_INVALID;
	else if (!slot_is_gated(slot) && !module_connect())
		rv = CKR_TOKEN_NOT_PRESENT;
	else
		close_slot(slot);
	module_unlock();
	return rv;
}

void session_close_all(void)
{
	while (!LIST_EMPTY(&sessions))
		close_slot(LIST_FIRST(&sessions)->slot);
}

void session_inherit_all(void)
{
	struct p11_session *session;

	table_inherit(&table);
	LIST_FOREACH(session, &sessions, link) {
		if (session->use != SESSION_IDLE) {
			/* Its thread stopped at an unknown point: leaking is all that is safe. */
			memset(session->operations, 0, sizeof(session->operations));
			memset(&session->search, 0, sizeof(session->search));
			session->use = SESSION_IDLE;
		}
		operation_inherit(session);
	}
}

static CK_RV session_describe(struct p11_session *session, CK_SESSION_INFO *info)
{
	const struct slot *slot = session->slot;

	if (!info)
		return CKR_ARGUMENTS_BAD;

	*info = (CK_SESSION_INFO){
		.slotID = slot->id,
		.flags = CKF_SERIAL_SESSION | (session->writable ? CKF_RW_SESSION : 0),
	};
	module_lock();
	if (!slot->logged_in)
		info->state = session->writable ? CKS_RW_PUBLIC_SESSION : CKS_RO_PUBLIC_SESSION;
	else if (slot->user == CKU_USER)
		info->state = session->writable ? CKS_RW_USER_FUNCTIONS : CKS_RO_USER_FUNCTIONS;
	else
		info->state = CKS_RW_SO_FUNCTIONS;
	module_unlock();
	return CKR_OK;
}

CK_RV C_GetSessionInfo(CK_SESSION_HANDLE handle, CK_SESSION_INFO *info)
{
	return session_call(handle, session_describe, info);
}
