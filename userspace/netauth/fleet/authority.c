// SPDX-License-Identifier: GPL-2.0-or-later
/* Also the commands 'roster init' and 'roster add'. */
#include <time.h>
#include <unistd.h>

#include "authority.h"
#include "common/clock.h"
#include "common/kernel.h"
#include "common/report.h"
#include "common/stores.h"
#include "netauth/commands.h"
#include "netauth/config.h"
#include "netauth/members/arguments.h"
#include "netauth/members/known.h"
#include "netauth/module.h"
#include "netauth/name.h"
#include "netauth/options.h"
#include "netauth/plan.h"
#include "netauth/userkey.h"
#include "netauth/watch.h"

#define AUTHORITY_LABEL		"netauth-authority"
#define DEFAULT_LIFETIME	(7 * DAY)
#define MAX_LIFETIME		(366 * DAY)

static int take_first(void *found, struct ncr_object *object, const char *path, int error)
{
	(void)path;
	*(struct ncr_object **)found = object;
	return object ? 1 : error;
}

/* NULL if there is none. */
static struct ncr_object *find_signing_key(void)
{
	struct ncr_object *object = NULL;

	must(ncr_store_find(stores()[0], NCR_KIND_KEY, AUTHORITY_LABEL, strlen(AUTHORITY_LABEL),
			    NULL, 0, take_first, &object), "cannot read '" AUTHORITY_LABEL "'");
	return object;
}

static struct bytes sign_in_kernel(struct bytes message)
{
	uint8_t *signature = xalloc(ROSTER_SIGNATURE_SIZE);
	const struct ncr_object *object = find_signing_key();
	struct ncr_params *params = ncr_params_new();
	int key;

	if (!object)
		die(STATUS_NOT_READY, "the key store has no '" AUTHORITY_LABEL "' to sign with");
	key = (int)must(ncr_object_load(object, kernel()), "cannot load '" AUTHORITY_LABEL "'");
	ncr_params_set_u32(params, NCR_ATTR_ALGORITHM, NCR_ALG_ED25519);
	must(ncr_once(kernel(), NCR_OP_SIGN, key, params, message.data, message.len, signature,
		      ROSTER_SIGNATURE_SIZE), "cannot sign the roster");
	ncr_params_free(params);
	return bytes_of(signature, ROSTER_SIGNATURE_SIZE);
}

struct roster *authority_roster(const struct enrolled *own)
{
	struct roster *roster;

	if (!is_authority(own))
		die(STATUS_REFUSED, "this host is no authority; 'netauth roster init' makes one");
	roster = roster_read(own);
	if (!roster)
		die(STATUS_NOT_READY, "the roster is lost; take a copy from any host of the fleet "
		    "with 'netauth roster update FILE'");
	return roster;
}

void authority_publish(struct roster *roster, struct enrolled *own)
{
	const char *problem;

	roster->serial++;
	roster->signed_at = time(NULL);
	roster_sign(roster, sign_in_kernel);
	/* As a host will read it. */
	if (!roster_parse(ROSTER_FILE, xtext(bytes_of_string(roster->text)), &own->authority->key,
			  &problem))
		die(STATUS_CONFLICT, "hosts would refuse the new roster: %s; check the key '%s'",
		    problem, AUTHORITY_LABEL);
	roster_keep(roster, own);
}

static struct key provide_signing_key(void)
{
	struct ncr_object *object = find_signing_key();

	if (!object) {
		object = stored_key_new(AUTHORITY_LABEL, NCR_PURPOSE_GENERAL, 0);
		must(ncr_store_add(stores()[0], &object, 1, NCR_STORE_EXCLUSIVE),
		     "cannot store '" AUTHORITY_LABEL "'");
	}
	return stored_key_public(object);
}

/* With no tunnel it has no address, and its rosters travel as files. */
static struct host this_host(const struct enrolled *own)
{
	struct wireguard wireguard = wireguard_read(tunnel_interface(own));
	struct host host = { wireguard.key, this_host_name(), .endpoint = option(OPT_ENDPOINT) };

	if (wireguard.problem) {
		options_check("an authority with no tunnel", OPT(ADDRESS) | OPT(ENDPOINT), 0);
		return (struct host){ 0 };
	}
	if (!option(OPT_ADDRESS))
		for_each(address, own->addresses)
			list_add(host.addresses, prefix_of_address(address->address));
	else if (!prefixes_parse(option(OPT_ADDRESS), &host.addresses))
		die(STATUS_USAGE, "'%s' is not an address, such as 10.77.0.1", option(OPT_ADDRESS));
	if (!host.addresses.count || host.addresses.at->len != 128)
		die(STATUS_USAGE, "give this host's --address in the tunnel");
	if (own->interface && !host.endpoint)
		die(STATUS_USAGE, "give the --endpoint at which the other hosts find this one");
	return host;
}

void cmd_roster_init(void)
{
	struct roster roster = { .entries = xalloc(sizeof(struct enrolled)) };
	struct authority authority = { .is_here = true };
	const char *refusal = NULL;
	struct enrolled *own;

	roster.lifetime = option_duration(OPT_FOR, MAX_LIFETIME, DEFAULT_LIFETIME);
	need_root("make an authority");
	admin_lock();
	own = enrolled_read(false);
	if (own->authority)
		die(STATUS_CONFLICT, "this host has an authority already; see 'netauth status'");
	authority.host = this_host(own);
	if (authority.host.addresses.count)
		refusal = enrolled_add_host(roster.entries, authority.host);
	if (refusal)
		die(STATUS_USAGE, "cannot enrol this host: %s", refusal);
	authority.key = provide_signing_key();
	own->authority = &authority;
	config_make_dir();
	authority_publish(&roster, own);
	enrolled_write(own);
	watch_provide();
	invitation_print(&authority);
}

/* What the roster has revoked stays so, and what the file has revoked becomes so. */
static void add_users(struct enrolled *entries, const struct enrolled *from)
{
	for_each(user, from->users) {
		struct user *listed = enrolled_user(entries, &user->key);
		const char *refusal = NULL;

		user->uid = NO_UID;
		user->revoked |= !listed && enrolled_bars(entries, user->name);
		if (listed && !strcmp(listed->name, user->name)) {
			listed->revoked |= user->revoked;
			listed->weak |= user->weak;
		} else {
			refusal = enrolled_add_user(entries, *user);
		}
		if (refusal)
			die(STATUS_CONFLICT, "cannot add %s: %s; nothing has changed", user->name,
			    refusal);
	}
}

static void add_hosts(struct enrolled *entries, const struct enrolled *from)
{
	for_each(host, from->hosts) {
		const char *refusal = NULL;

		if (!enrolled_host(entries, &host->key) &&
		    !enrolled_revokes_host(entries, &host->key))
			refusal = enrolled_add_host(entries, *host);
		if (refusal)
			die(STATUS_CONFLICT, "cannot add %s: %s; nothing has changed", host->name,
			    refusal);
	}
}

void cmd_roster_add(void)
{
	const struct enrolled *from, *before;
	struct roster *roster;
	struct enrolled *own;

	need_root("change the roster");
	from = enrolled_from_file(operand(0), false);
	admin_lock();
	own = enrolled_read(false);
	roster = authority_roster(own);
	before = known_from(own, roster);
	add_users(roster->entries, from);
	add_hosts(roster->entries, from);
	authority_publish(roster, own);
	plan_follow_roster();
	wireguard_set_endpoints(known_read(), before);
}
