// SPDX-License-Identifier: GPL-2.0-or-later
/* A volume in memory, under a key that only its mount holds. */
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "common/account.h"
#include "common/memory.h"
#include "common/report.h"
#include "init.h"
#include "localkey.h"
#include "mount.h"
#include "zia/volume/entries.h"
#include "zia/volume/mounts.h"

static void enter_tmpfs(const char *path)
{
	int context = context_open("tmpfs"), tmpfs;

	if (option(OPT_SIZE))
		context_set(context, "size", option(OPT_SIZE));
	tmpfs = context_mount(context, "tmpfs", 0);
	mount_attach(tmpfs, mountpoint_open(path), path);
	if (fchdir(tmpfs))
		die_errno("cannot enter the tmpfs");
}

static void create_lower(uid_t owner, const struct keyset *set)
{
	const struct passwd *user = getpwuid(owner);
	int root = -1;

	if (!mkdir(SCRATCH_SOURCE, 0700))
		root = entry_open_directory(AT_FDCWD, SCRATCH_SOURCE);
	if (root < 0 || fchmod(root, 0700) || fchown(root, owner, user ? user->pw_gid : (gid_t)-1))
		die_errno("cannot make a directory in the tmpfs");
	volume_create(root, "the tmpfs", set);
}

static void cmd_scratch(void)
{
	const char *path = operand(0), *user = option(OPT_OWNER) ?: secure_getenv("SUDO_UID");
	const char *list = xformat("nosuid,nodev,%s", option(OPT_OPTIONS) ?: "");
	uid_t owner = user ? user_parse(user) : geteuid();
	int context, mountpoint, home, volume;
	unsigned int attributes;
	struct keyset set;

	if (is_remount(list))
		die(STATUS_USAGE, "to change a mount, run 'mount -o remount,OPTION MOUNTPOINT'");
	context = context_open("zia");
	mountpoint = mountpoint_open(path);
	attributes = context_set_list(context, list);
	set = keyset_for_key(localkey_generate());
	/* The kernel stacks only on what is mounted somewhere. Later, only the volume has the tmpfs. */
	home = namespace_enter();
	enter_tmpfs(path);
	create_lower(owner, &set);
	context_set(context, "source", SCRATCH_SOURCE);
	context_set_key(context, set.key);
	volume = context_mount(context, path, attributes);
	namespace_leave(home);
	mount_attach(volume, mountpoint, path);
}

const struct command scratch_commands[] = {
	{
		"scratch", "MOUNTPOINT", cmd_scratch,
		"mount an encrypted directory that lives in memory",
		"For root. Its key is made in the kernel and stored nowhere: 'umount' ends the\n"
		"key and the files. It needs no token, and does not resist a search of the\n"
		"memory for that key.\n",
		"  zia scratch /mnt/scratch --size 2G --options plaintext_ttl=5\n",
		.options = OPT(OPTIONS) | OPT(SIZE) | OPT(OWNER),
	},
	{ }
};
