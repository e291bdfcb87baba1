/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_MODULE_H
#define NCR_PKCS11_MODULE_H

#include <ncr/ncr.h>

#include "cryptoki.h"

/*
 * One lock guards every table in the module. It is never held while the kernel
 * works on a key, and fork() waits for it. An operation with a loaded key, in a
 * session that no other thread wants, does not take it.
 */
void module_lock(void);
void module_unlock(void);
/* Sleeps, with the lock dropped, until some thread calls module_wake(). */
void module_wait(void);
void module_wake(void);

/* Whether it is initialized. Without the lock, that may change at once. */
bool module_is_running(void);
/* Takes the lock, unless it returns CKR_CRYPTOKI_NOT_INITIALIZED. */
CK_RV module_enter(void);
/* Whether /dev/ncr is open, after trying to open it. The caller holds the lock. */
bool module_connect(void);
/* The connection, which stays open for as long as any session does. */
struct ncr *module_ncr(void);

/* How many calls of fork() lie between this process and the one that loaded the module. */
unsigned int module_forks(void);

/* Fills one of the standard's blank-padded text fields. */
void module_text(CK_UTF8CHAR *field, size_t size, const char *text);

#define MODULE_MANUFACTURER	"NCR"
#define MODULE_VERSION		((CK_VERSION){ VERSION_MAJOR, VERSION_MINOR })

static inline void params_release(struct ncr_params **params)
{
	ncr_params_free(*params);
}

/* For a set of attributes that is freed at the end of its scope. */
#define scoped_params __attribute__((cleanup(params_release)))

#endif /* NCR_PKCS11_MODULE_H */
