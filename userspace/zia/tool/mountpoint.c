// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps plaintext out of a mount point while its volume is not there. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/zia.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/report.h"
#include "mountpoint.h"

static bool make_immutable(int dir)
{
	int flags;

	if (ioctl(dir, FS_IOC_GETFLAGS, &flags))
		return false;
	if (flags & FS_IMMUTABLE_FL)
		return true;
	flags |= FS_IMMUTABLE_FL;
	return !ioctl(dir, FS_IOC_SETFLAGS, &flags) && !fsync(dir);
}

void mountpoint_seal(const char *mountpoint)
{
	struct statfs fs;
	int dir;

	/* Nothing can be saved in the clear on these. */
	if (!statfs(mountpoint, &fs) &&
	    (fs.f_type == ZIA_SUPER_MAGIC || fs.f_type == AUTOFS_SUPER_MAGIC))
		return;
	dir = open(mountpoint, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if ((dir < 0 || !make_immutable(dir)) && errno != EROFS)
		note("programs can write to '%s' while nothing is mounted there: "
		     "it cannot be made immutable: %s", mountpoint, strerror(errno));
	if (dir >= 0)
		close(dir);
}
