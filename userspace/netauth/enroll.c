// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that change who is known: tunnel, enroll and revoke. */
#include <net/if.h>
#include <pwd.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#include "commands.h"
#include "common/escape.h"
#include "common/file.h"
#include "common/report.h"
#include "module.h"
#include "name.h"
#include "options.h"
#include "plan.h"
#include "userkey.h"

#define DEFAULT_INTERFACE	"wg0"
#define DEFAULT_PORT		51820

/* Only what enrols is strict: a bad line may be the one that revokes the key. */
static struct enrolled *begin_change(const char *action, bool lenient)
{
	need_root(action);
	admin_lock();
	return enrolled_read(lenient);
}

static struct key key_option(void)
{
	struct key key;

	if (!key_parse(option(OPT_KEY), &key))
		die(STATUS_BAD_INPUT, "'%s' is not a key; copy all 44 characters that the other "
		    "host printed", option(OPT_KEY));
	return key;
}

static const char *for_shell(const char *word)
{
	const char *quoted = "";

	if (name_is_valid(word, SIZE_MAX))
		return word;
	for (word = as_text(bytes_of_string(word)); *word; word++)
		quoted = xformat("%s%c%s", quoted, *word, *word == '\'' ? "\\''" : "");
	return xformat("'%s'", quoted);
}

static const char *tunnel_key_file(void)
{
	const char *path = config_file("tunnel.key");
	struct key *secret = xalloc(sizeof(*secret));

	if (access(path, F_OK)) {
		random_fill(secret, sizeof(*secret));
		config_make_dir();
		file_create(path, bytes_of_string(xformat("%s\n", key_text(secret))), 0600);
	}
	return path;
}

static void describe_tunnel(struct enrolled *enrolled)
{
	const char *interface = option(OPT_INTERFACE) ?: enrolled->interface ?: DEFAULT_INTERFACE;

	if (!name_is_valid(interface, INTERFACE_MAX_NAME))
		die(STATUS_USAGE, "'%s' is not an interface's name, such as wg0", interface);
	if (if_nametoindex(interface) && strcmp(interface, enrolled->interface ?: "") != 0)
		die(STATUS_CONFLICT, "%s exists, and netauth did not make it; name it in the "
		    "policy as it is, or choose another --interface", interface);
	enrolled->interface = interface;
	enrolled->port = option_number(OPT_PORT, 1, UINT16_MAX, enrolled->port ?: DEFAULT_PORT);
	if (operand(0))
		enrolled->addresses = (struct prefixes){ 0 };
	for (size_t i = 0; operand(i); i++)
		if (!prefixes_parse(operand(i), &enrolled->addresses))
			die(STATUS_USAGE, "'%s' is not an address, such as 10.77.0.1/24",
			    operand(i));
	for_each(address, enrolled->addresses)
		if (address->len == 128)
			die(STATUS_USAGE, "%s needs the length of the network that the hosts "
			    "share, as in 10.77.0.1/24", prefix_text(*address));
}

void cmd_tunnel(void)
{
	struct enrolled *enrolled = begin_change("set up the tunnel", true);
	const char *endpoint = option(OPT_ENDPOINT);
	const char *former = enrolled->interface;
	struct prefixes addresses = { 0 };
	struct wireguard wireguard;
	char name[MAX_NAME + 1] = "";

	if (endpoint && !endpoint_is_valid(endpoint))
		die(STATUS_USAGE, "--endpoint is HOST:PORT, such as mail.example.org:51820");
	if (!operand(0) && !enrolled->interface) {
		options_check("a first tunnel with no ADDRESS/LENGTH",
			      OPT(INTERFACE) | OPT(PORT) | OPT(ENDPOINT), 0);
		note("no tunnel is set up; to make one, run 'netauth tunnel ADDRESS/LENGTH'");
		return;
	}
	describe_tunnel(enrolled);
	if (former && strcmp(former, enrolled->interface) != 0)
		wireguard_delete(former);
	/* First, so that an interface that is left half made is known to be ours. */
	enrolled_write(enrolled);
	wireguard_set_up(enrolled, tunnel_key_file());
	plan_refresh();
	wireguard = wireguard_read(enrolled->interface);
	if (wireguard.problem)
		die(STATUS_SYSTEM, "%s", wireguard.problem);
	if (!wireguard_prune(enrolled, &wireguard))
		die(STATUS_SYSTEM, "%s still has a peer that is not enrolled", enrolled->interface);

	for_each(address, enrolled->addresses)
		list_add(addresses, prefix_of_address(address->address));
	gethostname(name, MAX_NAME);
	printf("netauth enroll --host %s --key %s --address %s%s%s\n",
	       name_is_valid(name, MAX_NAME) ? name : "NAME", key_text(&wireguard.key),
	       prefixes_text(addresses), endpoint ? " --endpoint " : "",
	       !endpoint ? "" : *endpoint == '[' ? for_shell(endpoint) : endpoint);
}

static bool tunnel_is_ours(const struct enrolled *enrolled)
{
	return enrolled->interface && if_nametoindex(enrolled->interface);
}

static void enroll_host(void)
{
	struct host old, host = { .name = operand(0), .endpoint = option(OPT_ENDPOINT) };
	struct enrolled *enrolled;
	const char *refusal;

	options_check("enroll --host", OPT(TOKEN) | OPT(FORCE), OPT(KEY) | OPT(ADDRESS));
	if (!host.name)
		die(STATUS_USAGE, "NAME is missing; write 'netauth enroll --host NAME'");
	host.key = key_option();
	if (!prefixes_parse(option(OPT_ADDRESS), &host.addresses))
		die(STATUS_USAGE, "'%s' is not an address, such as 10.77.0.2", option(OPT_ADDRESS));

	enrolled = begin_change("enrol a host", false);
	enrolled_take_host(enrolled, host.name, &host.key, &old);
	refusal = enrolled_add_host(enrolled, host);
	if (refusal)
		die(STATUS_CONFLICT, "cannot enrol %s: %s", host.name, refusal);
	if (tunnel_is_ours(enrolled) && !wireguard_add_peer(enrolled->interface, &host))
		die(STATUS_BAD_INPUT, "cannot enrol %s: WireGuard refuses it", host.name);
	enrolled_write(enrolled);
	plan_refresh();
	if (!enrolled->interface)
		note("netauth does not look after the tunnel; see that %s is a peer of it, with "
		     "AllowedIPs = %s%s%s", host.name, prefixes_text(host.addresses),
		     host.endpoint ? " and Endpoint = " : "", host.endpoint ?: "");
}

static struct user find_account(const char *name)
{
	const struct passwd *account = name ? getpwnam(name) : getpwuid(geteuid());

	if (!account)
		die(STATUS_NOT_FOUND, "there is no user '%s'; make the account first",
		    name ?: xformat("%u", geteuid()));
	if (!account->pw_uid || !account->pw_gid)
		die(STATUS_REFUSED, "%s has root's uid or group, which no worker may have; name "
		    "another user", account->pw_name);
	return (struct user){ .name = xformat("%s", account->pw_name), .uid = account->pw_uid };
}

static void record_user(struct enrolled *enrolled, struct user user)
{
	struct user *known = enrolled_user(enrolled, &user.key);
	struct account_state account = account_state_of(&user);
	const char *refusal = NULL;

	if (!known || known->uid != user.uid || strcmp(known->name, user.name) != 0)
		refusal = enrolled_add_user(enrolled, user);
	else if (known->revoked && !option(OPT_FORCE))
		refusal = "that key was revoked; make a new one, or add --force";
	else
		known->revoked = false;
	if (refusal)
		die(STATUS_CONFLICT, "cannot enrol %s: %s", user.name, refusal);
	if (!account_make_lockable(&account))
		die(STATUS_SYSTEM, "%s is not enrolled", user.name);
	enrolled_write(enrolled);
	plan_refresh();
	if (account.problem)
		note("%s is enrolled, but is refused while the account is %s", user.name,
		     account.problem);
}

static void enroll_user(void)
{
	struct user user = find_account(operand(0));
	struct enrolled *enrolled = NULL;

	options_check("enroll without --host", OPT(ADDRESS) | OPT(ENDPOINT), 0);
	if (option(OPT_KEY)) {
		options_check("enroll --key", OPT(TOKEN), 0);
		user.key = key_option();
		if (!crypto_core_ed25519_is_valid_point(user.key.bytes))
			die(STATUS_BAD_INPUT, "'%s' is not a user's key; for a host's, add --host",
			    option(OPT_KEY));
		record_user(begin_change("enrol a user", false), user);
		return;
	}

	if (user.uid != geteuid())
		enrolled = begin_change("enrol another user", false);
	user.key = userkey_provide(&user, enrolled ?: enrolled_read(true));
	if (enrolled)
		record_user(enrolled, user);
	printf("netauth enroll %s --key %s\n", for_shell(user.name), key_text(&user.key));
}

void cmd_enroll(void)
{
	if (option(OPT_HOST))
		enroll_host();
	else
		enroll_user();
}

/* From a tunnel that another tool looks after, only the host that was named. */
static void remove_peer(const struct enrolled *enrolled, const struct host *host)
{
	const char *interface = enrolled->interface;
	struct wireguard wireguard;

	if (!interface && module_has_policy())
		interface = policy_from_metadata(module_metadata())->settings.tunnel;
	wireguard = wireguard_read(interface ?: "");
	if (enrolled->interface ? !wireguard_prune(enrolled, &wireguard) :
	    host->name && !wireguard.problem && !wireguard_remove_peer(interface, host))
		die(STATUS_SYSTEM, "%s is revoked, but is still a peer of the tunnel", operand(0));
	if (!enrolled->interface)
		note("netauth does not look after the tunnel; take %s out of its configuration too",
		     operand(0));
}

void cmd_revoke(void)
{
	struct enrolled *enrolled = begin_change("revoke", true);
	struct key key = option(OPT_KEY) ? key_option() : (struct key){ 0 };
	const struct key *only = option(OPT_KEY) ? &key : NULL;
	struct host host = { 0 };

	if (option(OPT_HOST) ? !enrolled_take_host(enrolled, operand(0), only, &host) :
			       !enrolled_revoke_user(enrolled, operand(0), only))
		die(STATUS_NOT_FOUND, "no %s '%s' is enrolled%s; 'netauth status' lists them",
		    option(OPT_HOST) ? "host" : "user", operand(0), only ? " with that key" : "");
	enrolled_write(enrolled);
	/* While the host is still a peer, so that the resets can reach it. */
	plan_refresh();
	if (option(OPT_HOST))
		remove_peer(enrolled, &host);
}
