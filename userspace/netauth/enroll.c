// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands enroll and revoke. On an authority they change the roster. */
#include <net/if.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "commands.h"
#include "common/report.h"
#include "fleet/authority.h"
#include "handover.h"
#include "members/arguments.h"
#include "members/known.h"
#include "module.h"
#include "name.h"
#include "options.h"
#include "plan.h"
#include "userkey.h"

struct change {
	struct enrolled *own;
	struct roster *roster;		/* or NULL */
	const struct enrolled *known;	/* before the change */
	struct enrolled *target;	/* one of the first two */
};

/* Only what enrols is strict: a bad line may be the one that revokes the key. */
static struct change begin_change(const char *action, bool lenient)
{
	struct change change;

	need_root(action);
	admin_lock();
	change.own = enrolled_read(lenient);
	change.roster = (is_authority(change.own) ? authority_roster : roster_read)(change.own);
	change.known = known_from(change.own, change.roster);
	change.target = is_authority(change.own) ? change.roster->entries : change.own;
	return change;
}

static void commit_change(const struct change *change)
{
	if (is_authority(change->own))
		authority_publish(change->roster, change->own);
	else
		enrolled_write(change->own);
	plan_refresh();
}

static const char *add_host(const struct change *change, struct host host)
{
	struct host old = { 0 };
	const char *refusal;

	if (enrolled_revokes_host(change->known, &host.key))
		return "that key was revoked; give the host a new one";
	enrolled_take_host(change->target, host.name, &host.key, &old);
	host.expires = expiry_option(old.expires);
	/* It must fit beside the hosts of both the file and the roster. */
	refusal = enrolled_host(change->known, &host.key) ? NULL :
		  enrolled_add_host(known_from(change->own, change->roster), host);
	return refusal ?: enrolled_add_host(change->target, host);
}

static void enroll_host(void)
{
	struct host host = host_option();
	struct change change = begin_change("enrol a host", false);
	const char *refusal = add_host(&change, host), *interface = change.own->interface;

	if (refusal)
		die(STATUS_CONFLICT, "cannot enrol %s: %s", host.name, refusal);
	if (interface && if_nametoindex(interface) && !wireguard_add_peer(interface, &host))
		die(STATUS_BAD_INPUT, "cannot enrol %s: WireGuard refuses it", host.name);
	commit_change(&change);
	if (!interface &&
	    (!is_authority(change.own) || change.own->authority->host.addresses.count))
		note("netauth does not look after the tunnel; see that %s is a peer of it, with "
		     "AllowedIPs = %s%s%s", host.name, prefixes_text(host.addresses),
		     host.endpoint ? " and Endpoint = " : "", host.endpoint ?: "");
}

static void find_account(struct user *user, const char *name)
{
	const struct passwd *account = name ? getpwnam(name) : getpwuid(geteuid());

	if (!account)
		die(STATUS_NOT_FOUND, "there is no user '%s'; make the account first",
		    name ?: xformat("%u", geteuid()));
	if (!account->pw_uid || !account->pw_gid)
		die(STATUS_REFUSED, "%s has root's uid or group, which no worker may have; name "
		    "another user", account->pw_name);
	user->name = xformat("%s", account->pw_name);
	user->uid = account->pw_uid;
}

static const char *add_user(const struct change *change, struct user user)
{
	struct user *same = enrolled_user(change->target, &user.key);

	if (!is_authority(change->own) && change->roster && roster_revokes(change->roster, &user))
		return "the authority has revoked this user or key; enrol it there";
	user.expires = expiry_option(same ? same->expires : 0);
	if (!same || same->uid != user.uid || strcmp(same->name, user.name) != 0)
		return enrolled_add_user(change->target, user);
	if (same->revoked && !option(OPT_FORCE))
		return "that key was revoked; make a new one, or add --force";
	user.weak |= same->weak;
	*same = user;
	return NULL;
}

static void record_user(const struct change *change, struct user user)
{
	struct account_state account = { 0 };
	const char *refusal;

	if (is_authority(change->own))
		user.uid = NO_UID;
	refusal = add_user(change, user);
	if (refusal)
		die(STATUS_CONFLICT, "cannot enrol %s: %s", user.name, refusal);
	if (user.uid != NO_UID)
		account = account_state_of(enrolled_user(change->target, &user.key));
	if (account.user && !account_make_lockable(&account))
		die(STATUS_SYSTEM, "%s is not enrolled", user.name);
	commit_change(change);
	if (account.problem)
		note("%s is enrolled, but is refused while the account is %s", user.name,
		     account.problem);
}

/* An authority need not have an account for everyone. */
static void enroll_given_key(void)
{
	struct user user = user_option();
	struct change change;

	options_check("enroll --key", OPT(TOKEN), 0);
	change = begin_change("enrol a user", false);
	user.name = operand(0);
	if (!is_authority(change.own) || !user.name || !strcmp(user.name, "root"))
		find_account(&user, user.name);
	record_user(&change, user);
}

static void enroll_own_key(void)
{
	struct change change = { 0 };
	struct user user = { 0 };

	options_check("enroll without --key", OPT(WEAK) | OPT(UNTIL), 0);
	find_account(&user, operand(0));
	if (user.uid != geteuid())
		change = begin_change("enrol another user", false);
	user.key = userkey_provide(&user, change.known ?: known_read());
	/* A member of a fleet learns of it from the roster. */
	if (change.own && (!change.own->authority || is_authority(change.own)))
		record_user(&change, user);
	printf("netauth enroll %s --key %s\n", for_shell(user.name), key_text(&user.key));
}

void cmd_enroll(void)
{
	bool is_bare = geteuid() && access(NETAUTH_DEVICE, F_OK);

	if (option(OPT_IDENTITY) || (is_bare && option(OPT_HOST)))
		handover();
	if (option(OPT_HOST)) {
		enroll_host();
		return;
	}
	options_check("enroll without --host or --identity",
		      OPT(ADDRESS) | OPT(ENDPOINT) | OPT(PIN_FILE), 0);
	if (option(OPT_KEY))
		enroll_given_key();
	else
		enroll_own_key();
}

/* From a tunnel that another tool looks after, only the host that was named. */
static void remove_peer(const struct enrolled *own, const struct host *host)
{
	const char *interface = tunnel_interface(own);
	struct wireguard wireguard = wireguard_read(interface);

	if (own->interface ? !wireguard_prune(known_from(own, roster_read(own)), &wireguard) :
	    host->name && !wireguard.problem && !wireguard_remove_peer(interface, host))
		die(STATUS_SYSTEM, "%s is revoked, but is still a peer of the tunnel", operand(0));
	if (!own->interface)
		note("netauth does not look after the tunnel; take %s out of its configuration too",
		     operand(0));
}

static bool revoke_host(const struct change *change, const struct key *key, struct host *host)
{
	const struct host *known = enrolled_host_named(change->known, operand(0));
	bool found = enrolled_take_host(change->target, operand(0), key, host);

	if (!known || (key && !key_equal(key, &known->key)))
		return found;
	if (is_authority(change->own) && key_equal(&known->key, &change->own->authority->host.key))
		die(STATUS_CONFLICT, "%s is the authority, which no host could then reach",
		    known->name);
	*host = *known;
	/* To drop the line is enough only if nobody else has one. */
	if (!found || known->in_roster)
		enrolled_add_revoked_host(change->target, *known);
	return true;
}

static bool revoke_user(const struct change *change, const struct key *key)
{
	const char *name = operand(0), *refusal = NULL;
	bool bars = is_authority(change->own) && !key;

	for_each(user, change->known->users) {
		struct user copy = *user;

		copy.uid = NO_UID;
		if (!strcmp(user->name, name) && (!key || key_equal(key, &user->key)) &&
		    !enrolled_user(change->target, &user->key))
			refusal = enrolled_add_user(change->target, copy);
		if (refusal)
			die(STATUS_CONFLICT, "cannot revoke %s: %s", name, refusal);
	}
	if (bars && name_can_be_quoted(name))
		enrolled_bar(change->target, name);
	return enrolled_revoke_user(change->target, name, key) || (bars && option(OPT_FORCE));
}

void cmd_revoke(void)
{
	struct change change = begin_change("revoke", true);
	struct key key = option(OPT_KEY) ? key_option() : (struct key){ 0 };
	const struct key *only = option(OPT_KEY) ? &key : NULL;
	struct host host = { 0 };

	if (option(OPT_HOST) ? !revoke_host(&change, only, &host) : !revoke_user(&change, only))
		die(STATUS_NOT_FOUND, "no %s '%s' is enrolled%s; 'netauth status' lists them",
		    option(OPT_HOST) ? "host" : "user", operand(0), only ? " with that key" : "");
	/* While the host is still a peer, so that the resets can reach it. */
	commit_change(&change);
	if (option(OPT_HOST))
		remove_peer(change.own, &host);
	if (change.own->authority && !is_authority(change.own))
		note("that holds on this host only; for the whole fleet, revoke on the authority");
}
