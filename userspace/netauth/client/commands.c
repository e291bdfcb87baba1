// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that are the same with and without the module. */
#include "netauth/commands.h"
#include "netauth/options.h"

const struct command client_commands[] = {
	{
		"connect", "HOST PORT", cmd_connect,
		"join standard input and output to a service, as yourself",
		"HOST is an enrolled host's name or address. It reads on after standard input\n"
		"ends, until the server has finished. With no module, or with --identity, it\n"
		"signs with a key in ssh-agent or PKCS#11.\n",
		"  netauth connect mail 7000\n"
		"  netauth connect mail 7000 --identity 'pkcs11:token=card;object=netauth'\n",
		.options = OPT(IDENTITY) | OPT(PIN_FILE) | OPT(CONFIG),
	}, {
		"proxy", "LOCAL HOST PORT", cmd_proxy,
		"let your unmodified programs reach a service",
		"LOCAL is a port on 127.0.0.1, a loopback ADDRESS:PORT, or the path of a Unix\n"
		"socket, with a slash. Other users are kept out. It signs as connect does.\n",
		"  netauth proxy 1143 mail 143\n",
		.options = OPT(IDENTITY) | OPT(PIN_FILE) | OPT(LIMIT) | OPT(BACKGROUND) |
			   OPT(CONFIG),
	}, {
		"roster invite", "", cmd_roster_invite, "print the command that joins this fleet",
		"It holds only public keys. Add the new host's address in the tunnel to it.\n",
		"  netauth roster invite\n",
		.options = OPT(CONFIG),
	}, {
		"roster peers", "", cmd_roster_peers, "list the servers, for a tunnel of your own",
		"It prints a section of WireGuard's configuration for each of them.\n",
		"  netauth roster peers\n",
		.options = OPT(CONFIG),
	},
	{ }
};
