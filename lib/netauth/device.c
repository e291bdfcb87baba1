// SPDX-License-Identifier: LGPL-2.1-or-later
#include <fcntl.h>
#include <netauth.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"

#define NO_MODULE "the module is not loaded; run 'modprobe netauth' and 'netauth load' as root"

/* NOLINTBEGIN(misc-redundant-expression) */
_Static_assert(NETAUTH_CLOEXEC == NETAUTH_FD_CLOEXEC && NETAUTH_NONBLOCK == NETAUTH_FD_NONBLOCK &&
	       NETAUTH_PER_CONNECTION == NETAUTH_SOCKET_PER_CONNECTION,
	       "flags go to the kernel as they are");
/* NOLINTEND(misc-redundant-expression) */

int device_open(void)
{
	static const struct meaning meanings[] = {
		{ ENOENT, NO_MODULE }, { ENODEV, NO_MODULE }, { ENXIO, NO_MODULE }, { }
	};
	int fd = open(NETAUTH_DEVICE, O_RDWR | O_CLOEXEC | O_NOCTTY);

	return fd < 0 ? failure_errno("open " NETAUTH_DEVICE, meanings) : fd;
}

int device_call(unsigned long request, void *arg, const char *action,
		const struct meaning *meanings)
{
	int ret, fd = device_open();

	if (fd < 0)
		return fd;
	ret = ioctl(fd, request, arg);
	if (ret < 0)
		ret = failure_errno(action, meanings);
	close(fd);
	return ret;
}

int device_is_current(const char *action)
{
	int version = device_call(NETAUTH_IOC_VERSION, NULL, action, NULL);

	if (version < 0 || version >= NETAUTH_ABI_VERSION)
		return version < 0 ? version : 0;
	return failure(ENOLINK, "cannot %s: the netauth module from before the upgrade is still "
		       "loaded; restart the machine", action);
}

int device_ready(const char *action)
{
	struct netauth_status status = { 0 };
	int ret = device_call(NETAUTH_IOC_STATUS, &status, action, NULL);

	if (ret < 0)
		return ret;
	if (!(status.flags & NETAUTH_STATUS_HOOKS))
		return failure_explain(ENOLINK, action, NULL);
	return status.flags & NETAUTH_STATUS_POLICY ? 0 : failure_explain(ENOPKG, action, NULL);
}
