// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of options and subcommands. */
#include "commands.h"
#include "common/command.h"

static const struct option_row options[OPT_COUNT] = {
	[OPT_INTERFACE] = { "interface", "LIST", "the only ones on which it answers; hci0 is Bluetooth",
			    true },
	[OPT_PORT] = { "port", "N", "its UDP port (7148); 0 picks a free one", false },
	[OPT_FOR] = { "for", "TIME", "how long it lasts, such as 15m, 12h or 30d", false },
	[OPT_PIN_FILE] = { "pin-file", "FILE", "its first line is the PIN", false },
	[OPT_NEW_PIN_FILE] = { "new-pin-file", "FILE", "its first line is the new PIN", false },
	[OPT_PIN_COST] = { "pin-cost", "MIB", "the memory that each guess of the PIN takes (128)",
			   false },
	[OPT_NO_PAIR] = { "no-pair", NULL, "wait for no host", false },
	[OPT_BACKGROUND] = { "background", NULL, "return once it listens", false },
	[OPT_JSON] = { "json", NULL, "print JSON", false },
	[OPT_STATE] = { "state", "DIR", "the token's folder, as $ZIA_TOKEN names it", false },
	[OPT_HELP] = { "help", NULL, "show this help", false },
	[OPT_VERSION] = { "version", NULL, "show the version", false },
};

static const struct command commands[] = {
	{
		"setup", "", cmd_setup,
		"make this device a token, and pair it with a host",
		"It asks for a new PIN, starts the daemon, unlocks it, and goes on as 'pair'.\n",
		"  zia-token setup --interface wlan0\n"
		"  sudo zia-token setup --interface hci0,usb0\n",
		.options = OPT(PORT) | OPT(PIN_FILE) | OPT(PIN_COST) | OPT(NO_PAIR),
		.required = OPT(INTERFACE),
	}, {
		"unlock", "", cmd_unlock,
		"give the PIN, so that the token serves its hosts",
		"It lasts a day unless --for says otherwise, and 30 days at most. From the third\n"
		"wrong PIN on, each doubles a delay. It starts the daemon if need be.\n",
		"  zia-token unlock\n"
		"  zia-token unlock --for 8h\n",
		.options = OPT(FOR) | OPT(PIN_FILE),
	}, {
		"lock", "", cmd_lock,
		"wipe the KEKs from memory, and end every session",
		"The token's hosts lock at their next poll.\n",
		"  zia-token lock\n",
		.options = 0,
	}, {
		"pair", "", cmd_pair,
		"approve a host, or renew its binding",
		"It waits for one 'zia pair'. Approve only if the host shows the same code. The\n"
		"binding lasts 90 days unless --for says otherwise.\n",
		"  zia-token pair\n"
		"  zia-token pair --for 2h\n",
		.options = OPT(FOR),
	}, {
		"hosts", "", cmd_hosts,
		"list the approved hosts",
		"Each is connected, bound or expired.\n",
		"  zia-token hosts\n",
		.options = OPT(JSON),
	}, {
		"unbind", "HOST", cmd_unbind,
		"withdraw a host's approval, and end its session",
		"The host locks at its next poll.\n",
		"  zia-token unbind laptop\n",
		.options = 0,
	}, {
		"keks", "", cmd_keks,
		"list the KEKs that the token holds",
		"No command shows the keys themselves.\n",
		"  zia-token keks --json\n",
		.options = OPT(JSON),
	}, {
		"status", "", cmd_status,
		"show whether the token is unlocked, and whose it is",
		"It exits with 7 if the daemon is not running.\n",
		"  zia-token status\n",
		.options = OPT(JSON),
	}, {
		"request", "", cmd_request,
		"print what the authority needs to certify this token",
		"It holds public keys only, but must reach the authority unchanged.\n",
		"  zia-token request\n",
		.options = 0,
	}, {
		"import", "FILE", cmd_import,
		"take an update from the authority",
		"The first update makes its domain the token's, for good.\n",
		"  zia-token import alice-token.zia\n",
		.options = 0,
	}, {
		"change-pin", "", cmd_change_pin,
		"change the PIN of an unlocked token",
		"A copy of the token's folder that was made before still opens with the old PIN.\n",
		"  zia-token change-pin\n",
		.options = OPT(PIN_FILE) | OPT(NEW_PIN_FILE) | OPT(PIN_COST),
	}, {
		"run", "", cmd_run,
		"be the daemon",
		"It starts locked. In the background, it writes messages to 'log' in its folder.\n",
		"  zia-token run\n",
		.options = OPT(BACKGROUND),
	}, {
		"stop", "", cmd_stop,
		"end the daemon",
		"'unlock' starts it again.\n",
		"  zia-token stop\n",
		.options = 0,
	},
	{ }
};

static const struct command *const tables[] = { commands, NULL };

static const struct program zia_token = {
	.name = "zia-token",
	.about = "Holds the keys to your files, and lends their use to the hosts near it.\n",
	.epilogue = "Exit status:\n"
		    "  0 success                        5 refused\n"
		    "  2 wrong command line             6 bad input, or a wrong PIN\n"
		    "  3 no such token, host or file    7 the token is locked, or not running\n"
		    "  4 it exists, or is in use        8 any other failure\n",
	.options = options,
	.option_count = OPT_COUNT,
	.common_options = OPT(STATE),
	.tables = tables,
};

int main(int argc, char **argv)
{
	return program_run(&zia_token, argc, argv);
}
