// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells volumes that the screen is locked. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "commands.h"
#include "common/report.h"
#include "zia/volume/mounts.h"

static enum status tell_one(const char *path, bool locked)
{
	int root = open(path, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC), error;

	if (root >= 0 && mount_tell_screen(root, locked))
		return STATUS_OK;
	error = errno;
	if (error == ENOTTY) {
		note("'%s' is not a mounted volume; see 'zia status'", path);
		return STATUS_BAD_INPUT;
	}
	if (error == EPERM)
		note("only root and its owner can do that to '%s'", path);
	else
		note("cannot reach '%s': %s", path, strerror(error));
	return status_of(error);
}

/* One that fails must not leave the others with plaintext. */
static void screen_tell(bool locked)
{
	enum status first = STATUS_OK;

	if (!operand(0) && !mounts_tell_screen(locked))
		exit(STATUS_SYSTEM);
	for (size_t i = 0; operand(i); i++) {
		enum status status = tell_one(operand(i), locked);

		first = first ?: status;
	}
	if (first)
		exit(first);
}

static void cmd_lock(void)
{
	screen_tell(true);
}

static void cmd_unlock(void)
{
	screen_tell(false);
}

const struct command screen_commands[] = {
	{
		"screen lock", "[MOUNTPOINT...]", cmd_lock,
		"keep no idle plaintext in memory while the screen is locked",
		"The volumes act as if they had plaintext_ttl=0, and programs go on running. By\n"
		"default: every volume whose root you own; for root, every volume. The user unit\n"
		"zia-logind.service does this whenever logind locks your session.\n",
		"  zia screen lock; i3lock --nofork; zia screen unlock\n",
		.options = 0,
	}, {
		"screen unlock", "[MOUNTPOINT...]", cmd_unlock,
		"undo 'zia screen lock'",
		"The volumes go back to their own plaintext_ttl.\n",
		"  zia screen unlock\n",
		.options = 0,
	},
	{ }
};
