// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that only print. */
#include <endian.h>
#include <stdio.h>
#include <time.h>

#include "client.h"
#include "commands.h"
#include "common/clock.h"
#include "common/escape.h"
#include "common/json.h"

static const char *key_text(const uint8_t *key)
{
	return as_hex(bytes_of(key, PUBLIC_KEY_SIZE));
}

static void status_as_json(const struct token_status *token)
{
	json_open(NULL, '{');
	json_number("pid", token->pid);
	json_string("interface", settings_list_interfaces(&token->settings));
	json_number("port", token->settings.port);
	json_bool("listening", token->listening);
	json_bool("locked", !token->unlocked_for);
	json_number("unlocked_for", token->unlocked_for);
	json_number("wrong_pins", token->wrong_pins);
	json_number("pin_wait", token->pin_wait);
	if (token->unlocked_for) {
		json_string("key", key_text(token->request.key));
		json_bool("certified", token->certified);
	}
	if (token->certified) {
		json_string("name", token->cert.name);
		json_string("user", token->user);
		json_string("domain", fingerprint(token->authority));
		json_number("expires", cert_expiry(&token->cert));
		json_bool("revoked", token->revoked);
	}
	json_close('}');
}

void cmd_status(void)
{
	const struct token_status *token = client_ask(CONTROL_STATUS);

	if (option(OPT_JSON)) {
		status_as_json(token);
		return;
	}
	printf("Process:  %d\n", token->pid);
	printf("Network:  %s, port %u%s\n",
	       as_text(bytes_of_string(settings_list_interfaces(&token->settings))),
	       token->settings.port, token->listening ? "" : " (waiting for the interface)");
	if (token->wrong_pins)
		printf("PIN:      wrong %u times; the next try is allowed in %s\n",
		       token->wrong_pins, duration_text(token->pin_wait));
	if (!token->unlocked_for) {
		printf("State:    locked\n");
		return;
	}
	printf("State:    unlocked for %s more\n", duration_text(token->unlocked_for));
	printf("Key:      %s\n", key_text(token->request.key));
	printf("Domain:   %s\n", token->certified ? fingerprint(token->authority) : "none yet");
	if (!token->certified)
		return;
	printf("Name:     %s, of the user %s\n", token->cert.name,
	       as_text(bytes_of_string(token->user)));
	printf("Valid:    %s%s\n", token->revoked ? "no: it is revoked" : "until ",
	       token->revoked ? "" : date_text(cert_expiry(&token->cert)));
}

void cmd_request(void)
{
	printf("%s\n", cert_request_format(&client_unlocked()->request));
}

static void show_host(const struct binding *binding, bool connected)
{
	const char *state = connected ? "connected" : "bound";

	if (binding->expires <= (uint64_t)time(NULL))
		state = "expired";
	if (!option(OPT_JSON)) {
		printf("%-24s %-10s %s\n", binding->name, state, date_text(binding->expires));
		return;
	}
	json_open(NULL, '{');
	json_string("name", binding->name);
	json_string("key", key_text(binding->key));
	json_string("state", state);
	json_number("expires", binding->expires);
	json_close('}');
}

void cmd_hosts(void)
{
	const struct token_status *token = client_unlocked();

	if (option(OPT_JSON))
		json_open(NULL, '[');
	else
		printf("%-24s %-10s %s\n", "HOST", "STATE", "UNTIL");
	for (size_t i = 0; i < token->bindings.count; i++)
		show_host(&token->bindings.list[i], token->connected[i]);
	if (option(OPT_JSON))
		json_close(']');
}

static void show_kek(const struct ncr_kek_info *kek)
{
	bool trusted = kek->flags & NCR_KEK_TRUSTED, retired = kek->flags & NCR_KEK_RETIRED;
	const char *id = as_hex(bytes_of(kek->kek.id, KEK_ID_SIZE));

	if (!option(OPT_JSON)) {
		printf("%-24s %5u  %s%s%s\n", as_text(bytes_of_string(kek->name)),
		       le32toh(kek->kek.epoch), id, trusted ? " trusted" : "",
		       retired ? " retired" : "");
		return;
	}
	json_open(NULL, '{');
	json_string("name", kek->name);
	json_string("id", id);
	json_number("epoch", le32toh(kek->kek.epoch));
	json_bool("trusted", trusted);
	json_bool("retired", retired);
	json_close('}');
}

void cmd_keks(void)
{
	const struct token_status *token = client_unlocked();

	if (option(OPT_JSON))
		json_open(NULL, '[');
	else
		printf("%-24s %5s  %s\n", "KEK", "EPOCH", "ID");
	for (size_t i = 0; i < token->kek_count; i++)
		show_kek(&token->keks[i]);
	if (option(OPT_JSON))
		json_close(']');
}
