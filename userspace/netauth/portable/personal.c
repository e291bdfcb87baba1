// SPDX-License-Identifier: GPL-2.0-or-later
#include <pwd.h>
#include <unistd.h>

#include "netauth/config.h"
#include "netauth/members/arguments.h"
#include "netauth/members/introduce.h"
#include "netauth/members/lines.h"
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
	options_check("enroll with a key that is not NCR's",
		      OPT(KEY) | OPT(ADDRESS) | OPT(ENDPOINT), 0);
	signer = signer_named(option(OPT_IDENTITY), &nobody);
	account = getpwuid(geteuid());
	printf("netauth enroll %s --weak --key %s\n",
	       for_shell(operand(0) ?: account ? account->pw_name : "NAME"), key_text(&signer.key));
}

void personal_join(void)
{
	struct enrolled *own;

	config_change_personal();
	own = enrolled_read(false);
	invitation_accept(own);
	enrolled_write(own);
	introduce_authority(own);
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
