// SPDX-License-Identifier: GPL-2.0-or-later
/* Also the commands 'roster invite' and 'roster peers', which anyone may run. */
#include <pwd.h>
#include <unistd.h>

#include "netauth/commands.h"
#include "netauth/config.h"
#include "netauth/members/arguments.h"
#include "netauth/members/known.h"
#include "netauth/members/update.h"
#include "netauth/options.h"
#include "personal.h"
#include "signer.h"

static void personal_enroll_host(void)
{
	struct host old = { 0 }, host = host_option();
	struct enrolled *own;
	const char *refusal;

	config_change_personal();
	own = enrolled_read(false);
	enrolled_take_host(own, host.name, NULL, &old);
	host.expires = expiry_option(old.expires);
	refusal = enrolled_add_host(own, host);
	if (refusal)
		die(STATUS_CONFLICT, "cannot enrol %s: %s", host.name, refusal);
	enrolled_write(own);
}

void personal_enroll(void)
{
	const struct enrolled nobody = { 0 };
	const struct passwd *account;
	struct signer signer;

	if (option(OPT_HOST)) {
		personal_enroll_host();
		return;
	}
	options_check("enroll with a key that is not NCR's", OPT(KEY) | OPT(TOKEN) | OPT(ADDRESS) |
		      OPT(ENDPOINT) | OPT(UNTIL) | OPT(FORCE), 0);
	signer = signer_named(option(OPT_IDENTITY), &nobody);
	account = getpwuid(geteuid());
	printf("netauth enroll %s --weak --key %s\n",
	       for_shell(operand(0) ?: account ? account->pw_name : "NAME"), key_text(&signer.key));
}

static void print_peer(const struct host *host)
{
	printf("# %s\n[Peer]\nPublicKey = %s\nAllowedIPs = %s\n", host->name, key_text(&host->key),
	       prefixes_text(host->addresses));
	if (host->endpoint)
		printf("Endpoint = %s\n", host->endpoint);
}

void personal_explain_tunnel(const struct enrolled *own)
{
	if (!own->authority->host.addresses.count) {
		note("this authority's rosters come as files; run 'netauth roster update FILE'");
		return;
	}
	print_peer(&own->authority->host);
	note("add that peer to your tunnel, have the authority enrol this host, and then run "
	     "'netauth roster update'");
}

void personal_join(void)
{
	struct enrolled *own;

	options_check("join without root", OPT(INTERFACE) | OPT(PORT) | OPT(ENDPOINT), 0);
	config_change_personal();
	own = enrolled_read(false);
	invitation_accept(own);
	enrolled_write(own);
	personal_explain_tunnel(own);
}

void personal_update(void)
{
	struct offer offer;

	if (!option(OPT_CONFIG) && !config_is_personal())
		die(STATUS_REFUSED, "only root may update this host's roster; for one of your own, "
		    "run 'netauth join' first");
	config_change_personal();
	offer = operand(0) ? offer_from_file(operand(0)) :
			     offer_from_authority(enrolled_read(true), NULL);
	offer_take(&offer, enrolled_read(true));
	offer_report(&offer);
}

bool personal_refresh(const struct enrolled *own)
{
	struct offer offer;
	bool is_new;

	if (!own->authority || !own->authority->host.addresses.count ||
	    !(option(OPT_CONFIG) || config_is_personal()) || access(config_dir(), W_OK))
		return false;
	offer = offer_from_authority(own, NULL);
	config_change_personal();
	is_new = offer_take(&offer, enrolled_read(true));
	config_unlock_personal();
	if (offer.problem)
		note("%s", offer.problem);
	return is_new;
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
