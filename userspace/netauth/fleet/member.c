// SPDX-License-Identifier: GPL-2.0-or-later
/* Also the commands join and 'roster update'. */
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "authority.h"
#include "common/clock.h"
#include "common/file.h"
#include "member.h"
#include "netauth/commands.h"
#include "netauth/config.h"
#include "netauth/handover.h"
#include "netauth/members/arguments.h"
#include "netauth/members/introduce.h"
#include "netauth/members/known.h"
#include "netauth/members/update.h"
#include "netauth/module.h"
#include "netauth/options.h"
#include "netauth/plan.h"
#include "netauth/tunnel.h"
#include "netauth/watch.h"

/* It exists while the authority gives no good answer, and says since when and why. */
#define TROUBLE_FILE	"roster.trouble"
#define MAX_TROUBLE	4096

static const char *trouble_text(void)
{
	struct bytes text;

	return file_read(config_file(TROUBLE_FILE), MAX_TROUBLE, &text) ? NULL : xtext(text);
}

const char *member_staleness(const struct roster *roster)
{
	if (trouble_text() || !roster)
		return trouble_text() ?: "run 'netauth roster update'";
	if (has_expired(roster_due(roster)))
		return xformat("a newer one was due by %s", date_text(roster_due(roster)));
	return NULL;
}

/* Returns whether that is news. */
static bool record_trouble(const char *problem)
{
	bool is_new = problem && !trouble_text();

	if (!problem)
		unlink(config_file(TROUBLE_FILE));
	if (is_new)
		config_keep(TROUBLE_FILE, bytes_of_string(xformat("since %s, %s",
			    date_text(time(NULL)), problem)), 0644);
	return is_new;
}

static struct offer fetch_offer(void)
{
	const struct enrolled *own = enrolled_read(true);
	const char *interface = tunnel_interface(own);

	return offer_from_authority(own, *interface ? interface : NULL);
}

void cmd_roster_update(void)
{
	const struct enrolled *before;
	struct offer offer;

	if (geteuid())
		handover();
	offer = operand(0) ? offer_from_file(operand(0)) : fetch_offer();
	admin_lock();
	before = known_read();
	offer_take(&offer, enrolled_read(true));
	if (!operand(0))
		record_trouble(offer.problem);
	if (!offer.problem) {
		plan_follow_roster();
		wireguard_set_endpoints(known_read(), before);
	}
	offer_report(&offer);
}

static void sign_again_in_time(void)
{
	struct roster *roster;
	struct enrolled *own;

	admin_lock();
	own = enrolled_read(true);
	roster = authority_roster(own);
	if (has_expired(roster_due(roster) - roster->lifetime / 2))
		authority_publish(roster, own);
}

/* The DNS may take minutes to fail, and the next revocation must not wait for that. */
static void set_endpoints_aside(const struct enrolled *before, bool is_news)
{
	if (fork())
		return;
	if (!flock(run_file_open("endpoints"), is_news ? LOCK_EX : LOCK_EX | LOCK_NB))
		wireguard_set_endpoints(known_read(), before);
	_exit(STATUS_OK);
}

void member_tend(void)
{
	const struct enrolled *own = enrolled_read(true), *before;
	struct offer offer;
	bool is_news;

	if (is_authority(own)) {
		sign_again_in_time();
		return;
	}
	if (!own->authority || !own->authority->host.addresses.count)
		return;
	offer = fetch_offer();
	admin_lock();
	before = known_read();
	is_news = offer_take(&offer, enrolled_read(true));
	if (record_trouble(offer.problem))
		note("%s; the last roster stands", offer.problem);
	plan_follow_roster();
	set_endpoints_aside(before, is_news);
}

void cmd_join(void)
{
	struct enrolled *own;

	if (geteuid() && !operand(1))
		handover();
	need_root("set up the tunnel");
	admin_lock();
	own = enrolled_read(false);
	invitation_accept(own);
	if (operand(1) || own->interface) {
		tunnel_make(own, 1);
	} else {
		options_check("join with no ADDRESS/LENGTH",
			      OPT(INTERFACE) | OPT(PORT) | OPT(ENDPOINT), 0);
		enrolled_write(own);
		introduce_authority(own);
	}
	record_trouble(NULL);
	watch_provide();
	plan_refresh();
}
