/* SPDX-License-Identifier: GPL-2.0-only */
/* Suspend and hibernation. ncr.ko makes them a departure of every token. */
#ifndef _ZIA_POWER_H
#define _ZIA_POWER_H

#include <linux/compiler.h>
#include <linux/types.h>

extern bool zia_suspending;

/* From the securing of local sets until the resume. Meanwhile no plaintext may stay. */
static inline bool zia_is_suspending(void)
{
	return READ_ONCE(zia_suspending);
}

/* That, or the sync with which a suspend begins. */
bool zia_suspend_has_begun(void);
/* Any signal, or the freezer, gives -ERESTARTSYS. */
int zia_wait_for_resume(void);

/* @secure is called before each suspend, once the gate has closed. */
int zia_power_init(void (*secure)(void));
void zia_power_exit(void);

#endif /* _ZIA_POWER_H */
