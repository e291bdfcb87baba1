// SPDX-License-Identifier: GPL-2.0-or-later
#include <signal.h>

#include "commands.h"
#include "common/command.h"
#include "options.h"

static const struct option_row options[OPT_COUNT] = {
	[OPT_HOST] = { "host", NULL, "NAME is a host, and not a user", false },
	[OPT_KEY] = { "key", "KEY", "a public key, as the other host printed it", false },
	[OPT_TOKEN] = { "token", NULL, "the key works only while the user's token is near", false },
	[OPT_ADDRESS] = { "address", "ADDRESS", "an IPv4 or IPv6 address", true },
	[OPT_ENDPOINT] = { "endpoint", "HOST:PORT", "its address outside the tunnel", false },
	[OPT_INTERFACE] = { "interface", "NAME", "default: wg0", false },
	[OPT_PORT] = { "port", "PORT", "WireGuard's UDP port; default: 51820", false },
	[OPT_PROGRAM] = { "program", "PATH", "the program that asks", false },
	[OPT_UDP] = { "udp", NULL, "ask about UDP, and not TCP", false },
	[OPT_POLICY] = { "policy", "FILE", "ask this file, and not the policy in force", false },
	[OPT_USER] = { "user", "USER", "for root: listen as this user", false },
	[OPT_PER_CONNECTION] = { "per-connection", NULL, "a worker for each connection", false },
	[OPT_LIMIT] = { "limit", "NUMBER", "connections at once; default: 1024", false },
	[OPT_BACKGROUND] = { "background", NULL, "once listening, print a pid and return", false },
	[OPT_NO_WATCH] = { "no-watch", NULL, "do not start 'netauth watch'", false },
	[OPT_BOOT] = { "boot", NULL, "succeed if any policy ends up in force", false },
	[OPT_FORCE] = { "force", NULL, "accept a key that was revoked", false },
	[OPT_CONFIG] = { "config", "DIR", "default: that of the policy in force, or /etc/netauth",
			 false },
	[OPT_JSON] = { "json", NULL, "print JSON", false },
	[OPT_HELP] = { "help", NULL, "show this text", false },
	[OPT_VERSION] = { "version", NULL, "show the version", false },
};

static const struct command commands[] = {
	{
		"serve", "SERVICE COMMAND [ARG...]", cmd_serve,
		"run a command as the remote user, for each connection",
		"The connection is the command's standard input and output. SERVICE is a name in\n"
		"the policy, or a port. The listener never runs as root. Put -- before a command\n"
		"that has options. The limit is each user's, unless --per-connection is given.\n",
		"  netauth serve whoami --user netauth -- id -un\n",
		.options = OPT(ADDRESS) | OPT(USER) | OPT(PER_CONNECTION) | OPT(LIMIT) |
			   OPT(BACKGROUND),
	}, {
		"connect", "HOST PORT", cmd_connect,
		"join standard input and output to a service, as yourself",
		"It reads on after standard input ends, until the server has finished.\n",
		"  netauth connect 10.77.0.1 7000\n",
		.options = 0,
	}, {
		"proxy", "LOCAL HOST PORT", cmd_proxy,
		"let your unmodified programs reach a service",
		"LOCAL is a port on 127.0.0.1, or a loopback ADDRESS:PORT. Connections from any\n"
		"other user are reset.\n",
		"  netauth proxy 1143 10.77.0.1 143\n",
		.options = OPT(LIMIT) | OPT(BACKGROUND),
	}, {
		"check", "[FILE]", cmd_check, "find the errors in a policy",
		"It changes nothing, and needs neither root nor the module. With --json it shows\n"
		"the rules as the kernel would get them.\n",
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
		"keep the policy in step with accounts, keys and the tunnel",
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
		"prints the command that enrols it on a server. Users may make their own.\n",
		"  netauth enroll alice\n"
		"  netauth enroll alice --key KEY\n"
		"  netauth enroll --host laptop --key KEY --address 10.77.0.2\n",
		.options = OPT(HOST) | OPT(KEY) | OPT(TOKEN) | OPT(ADDRESS) | OPT(ENDPOINT) |
			   OPT(FORCE) | OPT(CONFIG),
	}, {
		"revoke", "NAME", cmd_revoke, "revoke a user or a host",
		"Its connections are cut, and its workers killed, before this returns. With\n"
		"--key, only that one of the user's keys is revoked.\n",
		"  netauth revoke alice\n  netauth revoke --host laptop\n",
		.options = OPT(HOST) | OPT(KEY) | OPT(CONFIG),
	}, {
		"status", "", cmd_status, "show the hooks, the policy, the tunnel, users and hosts",
		"Only root sees users and hosts. The status is 7 if no policy is enforced.\n",
		"  netauth status --json\n",
		.options = OPT(CONFIG) | OPT(JSON),
	}, {
		"verify-log", "[FILE...]", cmd_verify_log,
		"check the signed exchanges in audit logs",
		"It needs only the logs and the file 'enrolled'. A bad record gives status 1.\n",
		"  netauth verify-log /var/log/audit/audit.log\n  dmesg | netauth verify-log\n",
		.options = OPT(CONFIG) | OPT(JSON),
	},
	{ }
};

int main(int argc, char **argv)
{
	static const struct command *const tables[] = { commands, NULL };
	static const struct program netauth = {
		.name = "netauth",
		.about = "Runs network services as their remote user.\n",
		.epilogue = "'netauth COMMAND --help' describes one.\n",
		.options = options,
		.option_count = OPT_COUNT,
		.tables = tables,
	};

	/* If it was inherited as ignored, no child could be waited for. */
	signal(SIGCHLD, SIG_DFL);
	return program_run(&netauth, argc, argv);
}
