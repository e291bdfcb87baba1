// SPDX-License-Identifier: GPL-2.0-or-later
/* The owner's commands that change the running token, and take no PIN. */
#include <stdio.h>

#include "client.h"
#include "commands.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/report.h"
#include "neighbours.h"
#include "zia/shared/address.h"
#include "zia/shared/ask.h"
#include "zia/shared/bluetooth.h"

#define DEFAULT_BINDING	(90 * DAY)
#define LONGEST_BINDING	(730 * DAY)

static const char *address_for_hosts(const struct settings *settings)
{
	const char *address = NULL;

	if (adapter_number(settings->interfaces[0]) != NO_ADAPTER)
		return "--bluetooth";
	for_each_row(name, settings->interfaces)
		address = address ?: own_address(*name);
	address = address ?: "ADDRESS";
	if (settings->port == TOKEN_PORT)
		return address;
	if (strchr(address, ':'))
		return xformat("'[%s]:%u'", address, settings->port);
	return xformat("%s:%u", address, settings->port);
}

void cmd_pair(void)
{
	uint32_t seconds = option_duration(OPT_FOR, LONGEST_BINDING, DEFAULT_BINDING);
	struct control_request request = { .op = CONTROL_APPROVE, .seconds = seconds };
	const struct token_status *token = client_ask(CONTROL_PAIR);
	const struct candidate *host;

	printf("On the host, run: sudo zia pair %s\n", address_for_hosts(&token->settings));
	fflush(stdout);
	host = client_await_candidate();
	if (host->verdict != VERDICT_PENDING)
		die(STATUS_REFUSED, "%s", verdict_text(host->verdict));
	if (!token->certified)
		printf("This token will join the domain %s.\n", fingerprint(host->authority));
	if (!ask_yes("Does the host %s show the code %s?", host->name, host->code))
		die(STATUS_REFUSED, "the host is not approved; to try again, run 'zia-token pair'");
	client_call(&request, bytes_of(NULL, 0));
	printf("The host %s is approved for %s.\n", host->name, duration_text(seconds));
}

void cmd_unbind(void)
{
	struct control_request request = { .op = CONTROL_UNBIND };

	if (!name_is_valid(operand(0)))
		die(STATUS_NOT_FOUND, "no host '%s' is bound; see 'zia-token hosts'", operand(0));
	snprintf(request.name, sizeof(request.name), "%s", operand(0));
	client_call(&request, bytes_of(NULL, 0));
}

void cmd_import(void)
{
	struct control_request request = { .op = CONTROL_IMPORT };
	const struct token_status *token = client_call(&request, update_load(operand(0))->whole);

	printf("This is the %stoken %s of the domain %s.\n", token->revoked ? "revoked " : "",
	       token->cert.name, fingerprint(token->authority));
}

void cmd_lock(void)
{
	client_ask(CONTROL_LOCK);
}

void cmd_stop(void)
{
	client_ask(CONTROL_STOP);
	client_await_exit();
}
