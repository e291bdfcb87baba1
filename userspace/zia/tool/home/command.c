// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/account.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "home.h"
#include "zia/tool/commands.h"
#include "zia/volume/entries.h"

#define MAX_SYMLINKS 8

/* As realpath(), but the home itself is missing for a moment of a move. */
static const char *resolve_home(const char *path)
{
	for (int i = 0; i < MAX_SYMLINKS; i++) {
		const char *name = basename(xformat("%s", path)), *target;
		char *parent = realpath(directory_of(path), xalloc(PATH_MAX));

		if (!*name && strlen(path) > 1) {
			path = xformat("%.*s", (int)strlen(path) - 1, path);
			continue;
		}
		if (*path != '/' || !parent || !*name || *name == '.')
			break;
		path = xformat("%s/%s", strcmp(parent, "/") ? parent : "", name);
		target = entry_read_link(AT_FDCWD, path);
		if (!target)
			return path;
		path = *target == '/' ? target : xformat("%s/%s", parent, target);
	}
	die(STATUS_BAD_INPUT, "'%s' is no home that can be moved", path);
}

/* An rsync that outlives a killed move inherits the lock, and so keeps the next run waiting. */
static void lock_homes(const char *folder)
{
	int dir = open(folder, O_RDONLY | O_DIRECTORY);

	if (dir >= 0 && !flock(dir, LOCK_EX | LOCK_NB))
		return;
	if (errno == EWOULDBLOCK)
		note("waiting for another move in '%s'", folder);
	if (dir < 0 || flock(dir, LOCK_EX))
		die_errno("cannot lock '%s'", folder);
}

static struct home named_home(void)
{
	uid_t uid = user_parse(operand(0));
	const struct passwd *account = getpwuid(uid);
	struct home home = { .uid = uid };

	if (geteuid())
		die(STATUS_REFUSED, "only root can move a home; use sudo");
	if (!account)
		die(STATUS_NOT_FOUND, "there is no user %u", uid);
	home.user = xformat("%s", account->pw_name);
	home.path = resolve_home(xformat("%s", account->pw_dir));
	if (chdir("/"))
		die_errno("cannot leave the home");
	umask(022);
	lock_homes(directory_of(home.path));
	return home;
}

static void cmd_enable(void)
{
	const struct home home = named_home();

	home_move_in(&home);
}

static void cmd_disable(void)
{
	const struct home home = named_home();

	home_move_out(&home);
}

const struct command home_commands[] = {
	{
		"home enable", "USER", cmd_enable,
		"turn a home directory into a volume",
		"For root, with the user's token near, and room for a second copy. It copies,\n"
		"verifies, mounts the volume now and at every boot, and then offers to remove\n"
		"the original. If it is interrupted, run it again: nothing is lost.\n",
		"  sudo zia home enable alice\n",
		.options = OPT(KEK),
	}, {
		"home disable", "USER", cmd_disable,
		"turn a home back into a plain directory",
		"It goes as 'home enable' does, and offers to remove the encrypted copy. It also\n"
		"abandons a 'home enable' that was interrupted while copying.\n",
		"  sudo zia home disable alice\n",
		.options = 0,
	},
	{ }
};
