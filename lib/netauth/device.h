/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* /dev/netauth. Failures are negative, and described by netauth_error(). */
#ifndef NETAUTH_DEVICE_H
#define NETAUTH_DEVICE_H

#include <linux/netauth.h>

#include "failure.h"

#define NETAUTH_DEVICE "/dev/netauth"

int device_open(void);
/* One ioctl, on a descriptor that is opened for it. */
int device_call(unsigned long request, void *arg, const char *action,
		const struct meaning *meanings);
/* Fails if the module that is loaded is older than this library. */
int device_is_current(const char *action);
/* Fails unless the hooks are active and a policy is in force. */
int device_ready(const char *action);

#endif /* NETAUTH_DEVICE_H */
