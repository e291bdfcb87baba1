// SPDX-License-Identifier: GPL-2.0-or-later
/* netauth for a system that has none of our modules: the client alone. */
#include "netauth/commands.h"
#include "netauth/config.h"
#include "netauth/options.h"
#include "personal.h"

static const struct command commands[] = {
	{
		"enroll", "[NAME]", personal_enroll, "show your key, or enrol a host",
		"Without --host, it prints the command that enrols your key on a server. Outside\n"
		"a fleet, enrol both the server and this host here.\n",
		"  netauth enroll alice\n"
		"  netauth enroll --host mail --key KEY --address 10.77.0.1\n",
		.options = OPT(HOST) | OPT(KEY) | OPT(ADDRESS) | OPT(ENDPOINT) | OPT(IDENTITY) |
			   OPT(PIN_FILE) | OPT(CONFIG),
	}, {
		"join", "INVITATION", personal_join, "follow an authority's roster",
		"It prints the peer that your tunnel needs to reach the authority.\n",
		"  netauth join INVITATION\n",
		.options = OPT(FORCE) | OPT(CONFIG),
	}, {
		"roster update", "[FILE]", personal_update, "take a newer roster",
		"Without FILE, it asks the authority.\n",
		"  netauth roster update\n",
		.options = OPT(CONFIG),
	},
	{ }
};

const char *config_default(void)
{
	return SYSTEM_CONFIG;
}

int main(int argc, char **argv)
{
	static const struct command *const tables[] = { client_commands, commands, NULL };
	static const struct program netauth = {
		.name = "netauth",
		.about = "Reaches netAuth services, with a key in ssh-agent or PKCS#11.\n",
		.epilogue = "'netauth COMMAND --help' describes one.\n",
		.options = option_rows,
		.option_count = OPT_COUNT,
		.tables = tables,
	};

	return program_run(&netauth, argc, argv);
}
