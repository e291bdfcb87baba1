// SPDX-License-Identifier: GPL-2.0-or-later
/* Also the commands 'roster invite' and 'roster peers', which anyone may run. */
#include "arguments.h"
#include "introduce.h"
#include "known.h"
#include "netauth/commands.h"
#include "netauth/config.h"
#include "update.h"

static void print_peer(const struct host *host)
{
	printf("# %s\n[Peer]\nPublicKey = %s\nAllowedIPs = %s\n", host->name, key_text(&host->key),
	       prefixes_text(host->addresses));
	if (host->endpoint)
		printf("Endpoint = %s\n", host->endpoint);
}

void introduce_authority(const struct enrolled *own)
{
	if (!own->authority->host.addresses.count) {
		note("this authority's rosters come as files; run 'netauth roster update FILE'");
		return;
	}
	print_peer(&own->authority->host);
	note("add that peer to your tunnel, have the authority enrol this host, and then run "
	     "'netauth roster update'");
}

void cmd_roster_invite(void)
{
	config_prefer_personal();
	invitation_print(need_authority(enrolled_read(true)));
}

void cmd_roster_peers(void)
{
	const struct enrolled *known;

	config_prefer_personal();
	known = known_read();
	for_each(host, known->hosts)
		if (host->endpoint && !has_expired(host->expires))
			print_peer(host);
}
