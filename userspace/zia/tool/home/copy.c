// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * rsync does the copying, as root, in a tree whose owner could put a symlink in its way at any
 * moment. So it sees both trees only through views.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/report.h"
#include "home.h"
#include "zia/tool/mount.h"

#define RSYNC		"rsync", "--archive", "--hard-links", "--acls", "--xattrs", \
			"--numeric-ids", "--delete", "--modify-window=-1", "--no-inc-recursive"
/* Some files vanished during the copy, which the comparison then judges. */
#define RSYNC_VANISHED	24
#define ITEM_WIDTH	12
#define MAX_LINE	1024

int views_open(void)
{
	folder_make(VIEWS, 0700);
	folder_make(VIEW_SOURCE, 0700);
	folder_make(VIEW_COPY, 0700);
	return namespace_enter();
}

static int mount_folder(const char *path, unsigned int attributes)
{
	struct mount_attr attr = { .attr_set = attributes, .attr_clr = MOUNT_ATTR__ATIME };
	int mount = open_tree(AT_FDCWD, path,
			      OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_SYMLINK_NOFOLLOW);

	if (mount < 0 || mount_setattr(mount, "", AT_EMPTY_PATH, &attr, sizeof(attr)))
		die_errno("cannot mount '%s' for the copy", path);
	return mount;
}

static int mount_lower(const char *lower, unsigned int attributes)
{
	int context = context_open("zia");

	context_set(context, "source", lower);
	return context_mount(context, lower, attributes);
}

void view_show(const char *view, const char *path, bool is_lower)
{
	unsigned int attributes = MOUNT_ATTR_NOSYMFOLLOW | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOATIME |
				  (strcmp(view, VIEW_COPY) ? MOUNT_ATTR_RDONLY : 0);
	int mount, mountpoint;

	umount(view);
	mount = (is_lower ? mount_lower : mount_folder)(path, attributes);
	mountpoint = mountpoint_open(view);
	mount_attach(mount, mountpoint, view);
	close(mountpoint);
	close(mount);
	if (access(view, X_OK))
		die(STATUS_NOT_READY, "the volume is locked; bring its token, and run this again");
}

void view_sync(const char *view)
{
	int dir = open(view, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0 || syncfs(dir))
		die_errno("cannot save the copy");
	close(dir);
}

static void run_rsync(const char *const *argv, int output)
{
	pid_t child;
	int status;

	fflush(stdout);
	child = spawn(argv, (struct spawn_options){ .output = output });
	if (child < 0)
		die(STATUS_NOT_READY, "cannot run rsync: %s; install it", strerror(errno));
	status = child_wait(child, 0);
	if (!WIFEXITED(status) || (WEXITSTATUS(status) && WEXITSTATUS(status) != RSYNC_VANISHED))
		die(STATUS_SYSTEM, "the copy is incomplete, and nothing is lost; "
		    "mend what rsync names above, and run this again");
}

void views_copy(bool by_contents)
{
	const char *const argv[] = {
		RSYNC, "--sparse", "--atimes", by_contents ? "--checksum" : "--no-checksum",
		isatty(STDOUT_FILENO) ? "--info=progress2" : "--info=progress0",
		VIEW_SOURCE, VIEW_COPY, NULL
	};

	run_rsync(argv, 0);
	view_sync(VIEW_COPY);
}

const char *views_compare(void)
{
	const char *const argv[] = {
		RSYNC, "--dry-run", "--checksum", "--itemize-changes", VIEW_SOURCE, VIEW_COPY, NULL
	};
	int output = memfd_create("differences", MFD_CLOEXEC);
	char *line = xalloc(MAX_LINE);
	ssize_t len;

	if (output < 0)
		die_errno("cannot compare the copy");
	run_rsync(argv, output);
	len = pread(output, line, MAX_LINE, 0);
	if (len < 0)
		die_errno("cannot compare the copy");
	close(output);
	line[strcspn(line, "\n")] = '\0';
	return len ? line + strnlen(line, ITEM_WIDTH) : NULL;
}
