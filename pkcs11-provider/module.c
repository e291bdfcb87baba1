// SPDX-License-Identifier: LGPL-2.1-or-later
/* The module's life: initialization, its lock, and what fork() does to both. */
#include <pthread.h>
#include <string.h>

#include "handle.h"
#include "log.h"
#include "module.h"
#include "presence.h"
#include "session.h"
#include "slot.h"
#include "stores.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

/* These change under the lock. */
static _Atomic enum {
	STOPPED,
	RUNNING,
	INHERITED,	/* running in a child, which may still call C_Initialize() */
	STOPPING,	/* waiting for other threads to leave their sessions */
} state;
static struct ncr *ncr;

/* Changes only while the process has one thread. */
static unsigned int forks;

/*
 * A program whose threads are not the system's gives us its own mutex. That is taken around ours,
 * for which such threads then never wait. It is set and cleared while no other thread is in here.
 */
static CK_C_INITIALIZE_ARGS callbacks;
static void *given_mutex;

void module_lock(void)
{
	if (given_mutex)
		callbacks.LockMutex(given_mutex);
	pthread_mutex_lock(&lock);
}

void module_unlock(void)
{
	void *given = given_mutex;

	pthread_mutex_unlock(&lock);
	if (given)
		callbacks.UnlockMutex(given);
}

void module_wait(void)
{
	void *given = given_mutex;

	if (given)
		callbacks.UnlockMutex(given);
	pthread_cond_wait(&changed, &lock);
	if (given) {
		pthread_mutex_unlock(&lock);
		module_lock();
	}
}

void module_wake(void)
{
	pthread_cond_broadcast(&changed);
}

bool module_is_running(void)
{
	return state == RUNNING || state == INHERITED;
}

CK_RV module_enter(void)
{
	module_lock();
	if (module_is_running())
		return CKR_OK;
	module_unlock();
	return CKR_CRYPTOKI_NOT_INITIALIZED;
}

bool module_connect(void)
{
	struct ncr *opened;

	if (ncr)
		return true;
	if (ncr_open(&opened)) {
		log_message("%s", ncr_error());
		return false;
	}
	ncr = opened;
	return true;
}

struct ncr *module_ncr(void)
{
	return ncr;
}

unsigned int module_forks(void)
{
	return forks;
}

void module_text(CK_UTF8CHAR *field, size_t size, const char *text)
{
	memset(field, ' ', size);
	memcpy(field, text, strnlen(text, size));
}

static void before_fork(void)
{
	pthread_mutex_lock(&lock);
	log_lock();
}

static void after_fork(void)
{
	log_unlock();
	pthread_mutex_unlock(&lock);
}

static void enter_child(void)
{
	pthread_cond_init(&changed, NULL);
	given_mutex = NULL;	/* It may be held by a thread that the child lacks. */
	forks++;
	handle_inherit();
	session_inherit_all();
	presence_inherit();
	if (state != STOPPED)
		state = INHERITED;
	after_fork();
}

static int fork_watch_error;

/* The C library forgets these handlers when the module is unloaded. */
static void watch_forks(void)
{
	fork_watch_error = pthread_atfork(before_fork, after_fork, enter_child);
}

static bool arguments_valid(const CK_C_INITIALIZE_ARGS *args)
{
	int given;

	if (!args)
		return true;
	given = !!args->CreateMutex + !!args->DestroyMutex + !!args->LockMutex +
		!!args->UnlockMutex;
	return !args->pReserved && (given == 0 || given == 4);
}

/* The caller holds our lock, and then holds the program's too. */
static CK_RV take_callbacks(const CK_C_INITIALIZE_ARGS *args)
{
	void *made;
	CK_RV rv;

	if (!args || !args->CreateMutex || (args->flags & CKF_OS_LOCKING_OK))
		return CKR_OK;
	rv = args->CreateMutex(&made);
	if (rv)
		return rv;
	callbacks = *args;
	callbacks.LockMutex(made);
	given_mutex = made;
	return CKR_OK;
}

static void drop_callbacks(void)
{
	void *given = given_mutex;

	if (!given)
		return;
	given_mutex = NULL;
	callbacks.UnlockMutex(given);
	callbacks.DestroyMutex(given);
}

static CK_RV module_start(const CK_C_INITIALIZE_ARGS *args)
{
	CK_RV rv;

	while (state == STOPPING)
		module_wait();
	if (state == RUNNING)
		return CKR_CRYPTOKI_ALREADY_INITIALIZED;
	rv = stores_init() ?: take_callbacks(args);
	if (rv)
		return rv;

	/* A child that starts afresh is a new application, without its parent's sessions. */
	state = STOPPING;
	presence_stop();
	session_close_all();
	presence_start();
	state = RUNNING;
	module_wake();
	return CKR_OK;
}

CK_RV C_Initialize(void *args)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	CK_RV rv;

	if (!arguments_valid(args))
		return CKR_ARGUMENTS_BAD;
	pthread_once(&once, watch_forks);
	if (fork_watch_error)
		return CKR_HOST_MEMORY;

	module_lock();
	rv = module_start(args);
	module_unlock();
	return rv;
}

CK_RV C_Finalize(void *reserved)
{
	CK_RV rv = reserved ? CKR_ARGUMENTS_BAD : module_enter();

	if (rv)
		return rv;
	state = STOPPING;
	presence_stop();
	session_close_all();
	handle_drop_all();
	slot_forget_all();
	stores_close();
	ncr_close(ncr);
	ncr = NULL;
	state = STOPPED;
	drop_callbacks();
	module_wake();
	module_unlock();
	return CKR_OK;
}
