// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>

#include "commands.h"
#include "handover.h"
#include "options.h"

static const struct command commands[] = {
	{
		"serve", "SERVICE COMMAND [ARG...]", cmd_serve,
		"run a command as the remote user",
		"Each connection is the standard input and output of a new command. With\n"
		"--per-user, one command accepts them all on descriptor 3, as under systemd.\n"
		"SERVICE is a name in the policy, or a port. The listener never runs as root.\n"
		"Put -- before a command that has options. The limit is each user's, unless\n"
		"--per-connection is given.\n",
		"  netauth serve whoami --user netauth -- id -un\n"
		"  netauth serve wiki --user netauth --per-user --pam netauth /opt/wiki/run\n",
		.options = OPT(ADDRESS) | OPT(USER) | OPT(PER_CONNECTION) | OPT(PER_USER) |
			   OPT(IDLE) | OPT(PAM) | OPT(LIMIT) | OPT(BACKGROUND),
	}, {
		"check", "[FILE]", cmd_check, "find the errors in a policy",
		"It changes nothing, and needs neither root nor the module. It warns of rules\n"
		"that can never match. --json shows the rules as the kernel would get them.\n",
		"  netauth check /etc/netauth/policy\n",
		.options = OPT(CONFIG) | OPT(JSON),
	}, {
		"load", "[FILE]", cmd_load, "put a policy in force, whole or not at all",
		"FILE is /etc/netauth/policy unless it is given. The policy holds for this\n"
		"network namespace, until the next load or a restart. If the default file has\n"
		"errors and no policy is in force, the last one that loaded comes back. If there\n"
		"is none, --boot applies the good lines, and lets nobody log in or authenticate.\n",
		"  netauth load\n",
		.options = OPT(CONFIG) | OPT(NO_WATCH) | OPT(BOOT),
	}, {
		"unload", "", cmd_unload,
		"remove the policy, and cut every authenticated connection",
		"Once no namespace has a policy, the hooks are detached too.\n",
		"  netauth unload\n",
		.options = 0,
	}, {
		"watch", "", cmd_watch,
		"keep the policy in step with accounts, keys, the tunnel and the roster",
		"'netauth load' starts it. It never reads the policy's file, and ends when the\n"
		"policy is unloaded.\n",
		"  netauth watch\n",
		.options = 0,
	}, {
		"who-can", "SERVICE", cmd_who_can, "list who may reach a service, and from where",
		"The kernel is asked about each enrolled user, on each enrolled host.\n",
		"  netauth who-can imap\n",
		.options = OPT(POLICY) | OPT(CONFIG) | OPT(JSON),
	}, {
		"why", "USER RIGHT [SERVICE]", cmd_why, "say which rule decides a request",
		"RIGHT is a word of the policy language, and SERVICE a name or any port. The\n"
		"status is 5 if the request is denied.\n",
		"  netauth why alice login imap\n"
		"  netauth why alice connect 53 --udp --address 10.0.0.1\n",
		.options = OPT(ADDRESS) | OPT(PROGRAM) | OPT(UDP) | OPT(POLICY) | OPT(CONFIG) |
			   OPT(JSON),
	}, {
		"tunnel", "[ADDRESS/LENGTH...]", cmd_tunnel, "set up this host's end of WireGuard",
		"It prints the command that enrols this host on another. With no address, it\n"
		"brings up the tunnel that was set up before, if there is one.\n",
		"  netauth tunnel 10.77.0.1/24 fd77::1/64 --endpoint mail.example.org:51820\n",
		.options = OPT(INTERFACE) | OPT(PORT) | OPT(ENDPOINT) | OPT(CONFIG),
	}, {
		"enroll", "[NAME]", cmd_enroll, "enrol a user or a host",
		"Without --key, it makes the user's key on this host, unless there is one, and\n"
		"prints the command that enrols it on a server. Users may make their own. With\n"
		"--identity it prints that command for a key in ssh-agent or PKCS#11. On an\n"
		"authority, what is enrolled goes into the roster.\n",
		"  netauth enroll alice\n"
		"  netauth enroll alice --key KEY --until 2031-12-31\n"
		"  netauth enroll bob --key \"$(cat id_ed25519.pub)\"\n"
		"  netauth enroll --host laptop --key KEY --address 10.77.0.2\n",
		.options = OPT(HOST) | OPT(KEY) | OPT(WEAK) | OPT(TOKEN) | OPT(IDENTITY) |
			   OPT(PIN_FILE) | OPT(ADDRESS) | OPT(ENDPOINT) | OPT(UNTIL) | OPT(FORCE) |
			   OPT(CONFIG),
	}, {
		"revoke", "NAME", cmd_revoke, "revoke a user or a host",
		"Its connections are cut, and its workers killed, before this returns. With\n"
		"--key, only that one of the user's keys is revoked. On an authority it holds for\n"
		"the whole fleet, and --force takes a name that only other hosts have enrolled.\n",
		"  netauth revoke alice\n  netauth revoke --host laptop\n",
		.options = OPT(HOST) | OPT(KEY) | OPT(FORCE) | OPT(CONFIG),
	}, {
		"join", "INVITATION [ADDRESS/LENGTH...]", cmd_join, "follow an authority's roster",
		"With an address it also sets up the tunnel, and prints the command that enrols\n"
		"this host on the authority. Any other user than root gets a roster of their own,\n"
		"for a client with no module.\n",
		"  netauth join INVITATION 10.77.0.5/24 --endpoint web.example.org:51820\n",
		.options = OPT(INTERFACE) | OPT(PORT) | OPT(ENDPOINT) | OPT(FORCE) | OPT(CONFIG),
	}, {
		"roster init", "", cmd_roster_init, "make this host the authority of a fleet",
		"It makes the key 'netauth-authority' in NCR, signs a roster with this host,\n"
		"and prints the command with which others join. Set up the tunnel first.\n",
		"  netauth roster init --endpoint keys.example.org:51820\n",
		.options = OPT(ADDRESS) | OPT(ENDPOINT) | OPT(FOR) | OPT(CONFIG),
	}, {
		"roster add", "FILE", cmd_roster_add, "put a host's 'enrolled' into the roster",
		"On the authority, it adds the file's users and hosts, all of them or none. What\n"
		"either has revoked stays revoked.\n",
		"  netauth roster add /etc/netauth/enrolled\n",
		.options = OPT(CONFIG),
	}, {
		"roster update", "[FILE]", cmd_roster_update, "take a newer roster now",
		"Without FILE it asks the authority, as 'netauth watch' does by itself. A roster\n"
		"that is older, changed or another authority's is refused.\n",
		"  netauth roster update\n  netauth roster update /media/stick/roster\n",
		.options = OPT(CONFIG),
	}, {
		"status", "", cmd_status, "show the hooks, the policy, the roster, users and hosts",
		"Only root sees users and hosts. The status is 7 if no policy is enforced.\n",
		"  netauth status --json\n",
		.options = OPT(CONFIG) | OPT(JSON),
	}, {
		"verify-log", "[FILE...]", cmd_verify_log,
		"check the signed exchanges in audit logs",
		"It needs only the logs, and 'enrolled' and any roster. A bad record gives 1.\n",
		"  netauth verify-log /var/log/audit/audit.log\n  dmesg | netauth verify-log\n",
		.options = OPT(CONFIG) | OPT(JSON),
	},
	{ }
};

int main(int argc, char **argv)
{
	static const struct command *const tables[] = { client_commands, commands, NULL };
	static const struct program netauth = {
		.name = "netauth",
		.about = "Runs network services as their remote user.\n",
		.epilogue = "'netauth COMMAND --help' describes one.\n",
		.options = option_rows,
		.option_count = OPT_COUNT,
		.tables = tables,
	};

	/* If it was inherited as ignored, no child could be waited for. */
	signal(SIGCHLD, SIG_DFL);
	handover_init(argv);
	return program_run(&netauth, argc, argv);
}
