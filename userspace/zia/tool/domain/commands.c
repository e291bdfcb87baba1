// SPDX-License-Identifier: GPL-2.0-or-later
#include "domain.h"
#include "zia/tool/commands.h"

#define AUTHORITY (OPT(DOMAIN) | OPT(PASSWORD_FILE))

const struct command domain_commands[] = {
	{
		"domain init", "", cmd_domain_init,
		"make this computer the authority of a new domain",
		"The escrow is encrypted under a recovery code, which is printed once, or under a\n"
		"passphrase. Each change to the domain asks for it. The first 'zia pair' on a\n"
		"host does this by itself.\n",
		"  zia domain init\n"
		"  zia domain init --passphrase --domain /media/stick/domain\n",
		.options = AUTHORITY | OPT(PASSPHRASE),
	}, {
		"domain list", "", cmd_domain_list,
		"show the domain's hosts, tokens and KEKs",
		"A token is 'undelivered' until it acknowledges its latest update.\n",
		"  zia domain list\n",
		.options = OPT(DOMAIN) | OPT(JSON),
	}, {
		"domain request", "", cmd_domain_request,
		"print what the authority needs to certify this host",
		"For root, on the host. It makes the host's key if there is none.\n",
		"  zia domain request\n",
		.options = 0,
	}, {
		"domain certify", "NAME REQUEST", cmd_domain_certify,
		"admit a host or a token",
		"REQUEST is from 'zia domain request' or 'zia-token request'. A token gets its\n"
		"user's KEKs; a new user gets the KEK user:USER.\n",
		"  zia domain certify desk zia-host-1-...\n"
		"  zia domain certify bob-phone zia-token-1-... --user bob\n"
		"  zia domain certify bob-pi zia-token-1-... --replaces bob-phone\n",
		.options = AUTHORITY | OPT(USER) | OPT(REPLACES) | OPT(KEEP_KEKS) | OPT(DAYS),
	}, {
		"domain import", "FILE", cmd_domain_import,
		"give this host its certificate and the revocations",
		"For root, on the host. The first update makes its domain the host's.\n",
		"  zia domain import desk.zia\n",
		.options = 0,
	}, {
		"domain deliver", "[TOKEN] [ADDRESS]", cmd_domain_deliver,
		"send tokens the updates that they lack",
		"A token must be unlocked, and on the same link. Each change to the domain tries\n"
		"this briefly, at the address where the token was last reached.\n",
		"  zia domain deliver\n"
		"  zia domain deliver bob-phone 192.168.1.23\n",
		.options = OPT(DOMAIN),
	}, {
		"domain issue", "KEK", cmd_domain_issue,
		"make a user, group or world KEK",
		"KEK is user:NAME, group:NAME or world:NAME. Without --members, a world KEK goes\n"
		"to every user who has a token now.\n",
		"  zia domain issue group:staff --members alice,bob\n"
		"  zia domain issue user:alice-work --members alice --trusted\n",
		.options = AUTHORITY | OPT(MEMBERS) | OPT(TRUSTED),
	}, {
		"domain add-member", "KEK USER", cmd_domain_add_member,
		"give a user a group or world KEK",
		"The user's tokens get every epoch that the other members' have.\n",
		"  zia domain add-member group:staff carol\n",
		.options = AUTHORITY,
	}, {
		"domain remove-member", "KEK USER", cmd_domain_remove_member,
		"take a KEK from a user, and give it a new epoch",
		"The user can read the KEK's volumes until 'zia rekey' has finished with them.\n",
		"  zia domain remove-member group:staff carol\n",
		.options = AUTHORITY,
	}, {
		"domain rotate", "KEK", cmd_domain_rotate,
		"give a KEK a new epoch",
		"New volumes use it. 'zia rekey' moves the others to it.\n",
		"  zia domain rotate user:alice\n",
		.options = AUTHORITY,
	}, {
		"domain retire", "KEK [EPOCH]", cmd_domain_retire,
		"take a KEK's old epochs off the tokens",
		"Tokens keep EPOCH and the later ones, by default the newest alone. Volumes and\n"
		"gated keys under an older one no longer open. The escrow keeps every epoch, so a\n"
		"lower EPOCH undoes this.\n",
		"  zia domain retire group:staff\n",
		.options = AUTHORITY,
	}, {
		"domain mark", "KEK trusted|untrusted", cmd_domain_mark,
		"say whether a KEK is only for hosts that attest",
		"A token leases a trusted KEK only while 'zia attest' finds the host good.\n",
		"  zia domain mark group:finance trusted\n",
		.options = AUTHORITY,
	}, {
		"domain revoke", "NAME", cmd_domain_revoke,
		"shut a host or a token out for good",
		"It takes effect on each device as its update arrives. A token's KEKs get new\n"
		"epochs, since whoever has it may guess its PIN.\n",
		"  zia domain revoke stolen-laptop\n",
		.options = AUTHORITY | OPT(KEEP_KEKS),
	}, {
		"domain renew", "[NAME]", cmd_domain_renew,
		"renew one certificate, or all",
		"Keys and bindings stay as they are.\n",
		"  zia domain renew --days 365\n",
		.options = AUTHORITY | OPT(DAYS),
	}, {
		"domain change-secret", "", cmd_domain_change_secret,
		"put the escrow under a new recovery code or passphrase",
		"Copies that were made before still open with the old one.\n",
		"  zia domain change-secret --passphrase\n",
		.options = AUTHORITY | OPT(PASSPHRASE) | OPT(NEW_PASSWORD_FILE),
	},
	{ }
};
