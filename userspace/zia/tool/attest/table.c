// SPDX-License-Identifier: GPL-2.0-or-later
#include "subcommands.h"
#include "zia/tool/commands.h"

static void enrol_either_end(void)
{
	if (operand(0))
		attest_enrol();
	else
		attest_show_code();
}

const struct command attest_commands[] = {
	{
		"attest enrol", "[CODE]", enrol_either_end,
		"show this host's TPM code, or on the token enrol that TPM",
		"Run it as root on a host that you trust, while zia-attest runs there. Then give\n"
		"the code that it prints to the same command on the token's device.\n",
		"  sudo zia attest enrol\n"
		"  zia attest enrol 1f0c-9a3e-77b2-d405-6c18-e2f9\n",
		.options = OPT(HOST),
	}, {
		"attest baseline", "[PATH...]", attest_baseline,
		"print criteria that approve this host, or some packages",
		"Without a PATH, root gets how this host booted and all that it has run. A PATH\n"
		"is a Debian package, a program, or a folder to search for programs, libraries\n"
		"and modules. Mounts below a folder are left out.\n",
		"  sudo zia attest baseline >running.criteria\n"
		"  sudo zia attest baseline /usr /etc /var/lib/dpkg/info >installed.criteria\n"
		"  zia attest baseline /var/cache/apt/archives/*.deb >update.criteria\n",
		.options = 0,
	}, {
		"attest propose", "FILE", attest_propose,
		"send criteria to this host's tokens",
		"For root. They wait on each token for 'zia attest approve', unless the domain's\n"
		"authority has signed them. '-' is standard input.\n",
		"  zia attest baseline *.deb | sudo zia attest propose -\n",
		.options = OPT(USER),
	}, {
		"attest sign", "FILE...", attest_sign,
		"print criteria that tokens take on the authority's word",
		"They replace all of a token's criteria for the host, or with --host '*' for any\n"
		"host that proposes them. Never run this on a host that is being judged.\n",
		"  zia attest sign fleet.criteria --host '*' >signed.criteria\n",
		.options = OPT(DOMAIN) | OPT(PASSWORD_FILE), .required = OPT(HOST),
	}, {
		"attest list", "", attest_list,
		"show, on the token, the hosts that attest",
		"Like the commands that follow it, it works on the token in $ZIA_TOKEN, or else\n"
		"on yours.\n",
		"  zia attest list\n",
		.options = OPT(JSON),
	}, {
		"attest show", "", attest_show,
		"print, on the token, a host's criteria",
		"To withdraw an approval, edit them and use 'zia attest approve --replace'.\n",
		"  zia attest show --host laptop >laptop.criteria\n",
		.options = OPT(HOST),
	}, {
		"attest diff", "[FILE] [FILE]", attest_diff,
		"show, on the token, what awaits approval",
		"That is what the host has run or proposed, beyond its criteria. With one FILE it\n"
		"compares the criteria with that, and with two it compares those, anywhere.\n",
		"  zia attest diff\n"
		"  zia attest diff old.criteria new.criteria\n",
		.options = OPT(HOST),
	}, {
		"attest approve", "[FILE...]", attest_approve,
		"add, on the token, to a host's criteria",
		"Without a FILE it adds what 'zia attest diff' last showed, and nothing that has\n"
		"come since. It takes effect at once, and works while the host is locked out.\n",
		"  zia attest approve\n"
		"  zia attest approve running.criteria installed.criteria --replace\n",
		.options = OPT(HOST) | OPT(REPLACE),
	}, {
		"attest reject", "", attest_reject,
		"drop, on the token, what a host has proposed",
		"What the host has run stays on the list until it reboots.\n",
		"  zia attest reject\n",
		.options = OPT(HOST),
	}, {
		"attest period", "[SECONDS]", attest_period,
		"show or set, on the token, how long a quote is good for",
		"From 1 to 86400; 10 until it is set. The host quotes twice in each period.\n",
		"  zia attest period 2\n",
		.options = OPT(HOST),
	}, {
		"attest forget", "", attest_forget,
		"remove, on the token, a host's TPM and criteria",
		"Its trusted volumes lock, and stay locked until it is enrolled again.\n",
		"  zia attest forget --host laptop\n",
		.required = OPT(HOST),
	},
	{ }
};
