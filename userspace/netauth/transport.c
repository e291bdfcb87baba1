// SPDX-License-Identifier: GPL-2.0-or-later
/* Connections that the module authenticates, if it is there to be used. */
#include <netauth.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/transport.h"
#include "handover.h"
#include "lib/netauth/key.h"
#include "module.h"
#include "options.h"

static const char *server_host, *server_service;

static void module_prepare(const char *host, const char *service, bool lasting)
{
	struct ncr_object *key;

	options_check("the module's client", OPT(PIN_FILE) | OPT(CONFIG), 0);
	server_host = host;
	server_service = service;
	if (!lasting && !access(NETAUTH_DEVICE, F_OK))
		return;
	need(device_ready(lasting ? "start the proxy" : "connect"));
	need(metadata_port(service));
	need(key_find(geteuid(), &key));
}

static int module_connect(struct refusal *refusal)
{
	int fd = netauth_connect(server_host, server_service, NETAUTH_NONBLOCK);

	return fd < 0 ? refuse(refusal, module_status_of(fd), "%s", netauth_error()) : fd;
}

/* Someone who has a key in NCR is told that the module is missing, and gets no weaker key. */
static bool has_no_use_for_module(void)
{
	struct ncr_object *key;

	return access(NETAUTH_DEVICE, F_OK) && key_find(geteuid(), &key) &&
	       (getenv("SSH_AUTH_SOCK") || option(OPT_CONFIG) || config_is_personal());
}

const struct transport *transport_choose(void)
{
	static const struct transport by_module = {
		.prepare = module_prepare,
		.connect = module_connect,
	};

	if (option(OPT_IDENTITY) || has_no_use_for_module())
		handover();
	return &by_module;
}
