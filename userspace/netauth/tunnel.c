// SPDX-License-Identifier: GPL-2.0-or-later
#include <net/if.h>
#include <stdio.h>
#include <unistd.h>

#include "commands.h"
#include "common/file.h"
#include "common/report.h"
#include "config.h"
#include "members/arguments.h"
#include "members/known.h"
#include "module.h"
#include "name.h"
#include "options.h"
#include "plan.h"
#include "tunnel.h"

#define DEFAULT_INTERFACE	"wg0"
#define DEFAULT_PORT		51820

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

static void describe_tunnel(struct enrolled *enrolled, size_t first)
{
	const char *interface = option(OPT_INTERFACE) ?: enrolled->interface ?: DEFAULT_INTERFACE;

	if (!name_is_valid(interface, INTERFACE_MAX_NAME))
		die(STATUS_USAGE, "'%s' is not an interface's name, such as wg0", interface);
	if (if_nametoindex(interface) && strcmp(interface, enrolled->interface ?: "") != 0)
		die(STATUS_CONFLICT, "%s exists, and netauth did not make it; name it in the "
		    "policy as it is, or choose another --interface", interface);
	enrolled->interface = interface;
	enrolled->port = option_number(OPT_PORT, 1, UINT16_MAX, enrolled->port ?: DEFAULT_PORT);
	if (operand(first))
		enrolled->addresses = (struct prefixes){ 0 };
	for (size_t i = first; operand(i); i++)
		if (!prefixes_parse(operand(i), &enrolled->addresses))
			die(STATUS_USAGE, "'%s' is not an address, such as 10.77.0.1/24",
			    operand(i));
	for_each(address, enrolled->addresses)
		if (address->len == 128)
			die(STATUS_USAGE, "%s needs the length of the network that the hosts "
			    "share, as in 10.77.0.1/24", prefix_text(*address));
}

void tunnel_make(struct enrolled *own, size_t first)
{
	const char *endpoint = option(OPT_ENDPOINT), *former = own->interface;
	struct prefixes addresses = { 0 };
	const struct enrolled *known;
	struct wireguard wireguard;

	if (endpoint && !endpoint_is_valid(endpoint))
		die(STATUS_USAGE, "--endpoint is HOST:PORT, such as mail.example.org:51820");
	describe_tunnel(own, first);
	if (former && strcmp(former, own->interface) != 0)
		wireguard_delete(former);
	/* First, so that an interface that is left half made is known to be ours. */
	enrolled_write(own);
	known = known_from(own, roster_read(own));
	wireguard_set_up(known, tunnel_key_file());
	plan_refresh();
	wireguard = wireguard_read(own->interface);
	if (wireguard.problem)
		die(STATUS_SYSTEM, "%s", wireguard.problem);
	if (!wireguard_prune(known, &wireguard))
		die(STATUS_SYSTEM, "%s still has a peer that is not enrolled", own->interface);

	for_each(address, own->addresses)
		list_add(addresses, prefix_of_address(address->address));
	printf("netauth enroll --host %s --key %s --address %s%s%s\n", this_host_name(),
	       key_text(&wireguard.key), prefixes_text(addresses), endpoint ? " --endpoint " : "",
	       endpoint ? for_shell(endpoint) : "");
}

void cmd_tunnel(void)
{
	struct enrolled *own;

	need_root("set up the tunnel");
	admin_lock();
	own = enrolled_read(true);
	if (operand(0) || own->interface) {
		tunnel_make(own, 0);
		return;
	}
	options_check("a first tunnel with no ADDRESS/LENGTH",
		      OPT(INTERFACE) | OPT(PORT) | OPT(ENDPOINT), 0);
	note("no tunnel is set up; to make one, run 'netauth tunnel ADDRESS/LENGTH'");
}
