// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells volumes that the screen is locked. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "commands.h"
#include "common/report.h"
#include "mounts.h"

static void tell(bool locked)
{
	if (!operand(0) && !mounts_tell_screen(locked))
		exit(STATUS_SYSTEM);
	for (size_t i = 0; operand(i); i++) {
		int root = open(operand(i), O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC);

		if (root >= 0 && mount_tell_screen(root, locked))
			continue;
		if (errno == ENOTTY)
			die(STATUS_BAD_INPUT, "'%s' is not a mounted volume; see 'zia status'",
			    operand(i));
		if (errno == EPERM)
			die(STATUS_REFUSED, "only root and its owner can do that to '%s'",
			    operand(i));
		die_errno("cannot reach '%s'", operand(i));
	}
}

static void cmd_lock(void)
{
	tell(true);
}

static void cmd_unlock(void)
{
	tell(false);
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
