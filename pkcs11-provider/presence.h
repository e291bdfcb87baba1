/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_PRESENCE_H
#define NCR_PKCS11_PRESENCE_H

#include <stdbool.h>

/* The caller of these holds the module's lock. */

/* Whether the removable slots have their tokens. The module is connected. */
bool presence_check(void);

/* From here on, changes are slot events. */
void presence_start(void);
/* Ends every C_WaitForSlotEvent(), and may drop the lock to wait for that. */
void presence_stop(void);
/* In the child of fork(), forgets the parent's waiting threads. */
void presence_inherit(void);

#endif /* NCR_PKCS11_PRESENCE_H */
