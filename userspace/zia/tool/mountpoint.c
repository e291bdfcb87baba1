// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps plaintext out of a mount point while its volume is not there. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/report.h"
#include "mountpoint.h"
#include "zia/volume/mounts.h"

static bool set_immutable(int dir, bool wanted)
{
	int flags;

	if (ioctl(dir, FS_IOC_GETFLAGS, &flags))
		return false;
	if (!!(flags & FS_IMMUTABLE_FL) == wanted)
		return true;
	flags ^= FS_IMMUTABLE_FL;
	return !ioctl(dir, FS_IOC_SETFLAGS, &flags) && !fsync(dir);
}

void mountpoint_seal(const char *mountpoint)
{
	struct statfs fs;
	int dir;

	/* Nothing can be saved in the clear on these. */
	if (path_is_in_volume(mountpoint) ||
	    (!statfs(mountpoint, &fs) && fs.f_type == AUTOFS_SUPER_MAGIC))
		return;
	dir = open(mountpoint, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if ((dir < 0 || !set_immutable(dir, true)) && errno != EROFS)
		note("programs can write to '%s' while nothing is mounted there: "
		     "it cannot be made immutable: %s", mountpoint, strerror(errno));
	if (dir >= 0)
		close(dir);
}

void mountpoint_unseal(const char *mountpoint)
{
	int dir = open(mountpoint, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0)
		return;
	set_immutable(dir, false);
	close(dir);
}
