// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "commands.h"
#include "mount.h"

static const struct command *const tables[] = {
	/* The domain and pairing */
	pair_commands,
	domain_commands,

	/* Volumes */
	init_commands,
	mount_commands,
	home_commands,
	scratch_commands,
	key_commands,
	rekey_commands,
	status_commands,
	lock_commands,
	events_commands,
	screen_commands,

	/* Repair */
	backup_commands,
	fsck_commands,
	recover_commands,

	/* Attestation */
	attest_commands,

	NULL
};

static const struct program zia = {
	.name = "zia",
	.about = "Keeps files encrypted, and locks them while your token is away.\n",
	.epilogue = "Examples:\n"
		    "  zia init ~/.private\n"
		    "  sudo zia mount ~/.private ~/private\n"
		    "  zia status\n"
		    "  zia init --help\n\n"
		    "Exit status:\n"
		    "  0 success                        5 refused\n"
		    "  1 damage was found               6 bad input, or a wrong passphrase\n"
		    "  2 wrong command line             7 a module, key or token is missing\n"
		    "  3 no such name or file           8 any other failure, such as a full disk\n"
		    "  4 it exists, or is in use\n",
	.options = zia_options,
	.option_count = OPT_COUNT,
	.tables = tables,
};

int main(int argc, char **argv)
{
	if (!strcmp(program_invocation_short_name, "mount.zia"))
		return mount_helper(argc, argv);
	return program_run(&zia, argc, argv);
}
