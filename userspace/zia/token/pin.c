// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that take a PIN. They stretch it themselves, so the daemon never misses a poll. */
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#include "client.h"
#include "commands.h"
#include "common/clock.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/password.h"
#include "common/report.h"
#include "zia/shared/address.h"
#include "zia/shared/ask.h"
#include "zia/shared/bluetooth.h"

#define SHORTEST_PIN	6
#define DEFAULT_MIB	128
#define DEFAULT_UNLOCK	DAY
#define LONGEST_UNLOCK	(30 * DAY)

static void pin_stretch(struct file_key *key, struct stretching how, const char *pin)
{
	if (!file_key_derive(key, &how, pin))
		die(STATUS_SYSTEM, "the PIN needs %u MiB of free memory", how.mib);
}

static uint32_t pin_cost(uint32_t fallback)
{
	return option_number(OPT_PIN_COST, 1, SEALED_MAX_MIB, fallback);
}

static bool pin_opens(const struct sealed_file *state, const uint8_t key[KEY_SIZE])
{
	const void *mark = memory_mark();
	struct writer plain = WRITER(xalloc(state->sealed.len), state->sealed.len);
	bool is_right = sealed_open(state, key, &plain);

	memory_release(mark);
	return is_right;
}

/*
 * The daemon gets one key, so that a PIN costs one guess however it may be spelt. Every spelling is
 * stretched, or the time would tell a right PIN before the daemon has counted it.
 */
static void derive_key(const char *pin, uint8_t key[KEY_SIZE])
{
	struct sealed_file state = state_inspect(client_folder());
	struct file_key *derived = xalloc(sizeof(*derived));
	const char **spellings = secret_spellings(pin);

	for (size_t i = 0; spellings[i]; i++) {
		pin_stretch(derived, state.how, spellings[i]);
		if (!i || pin_opens(&state, derived->key))
			memcpy(key, derived->key, KEY_SIZE);
	}
}

/* Asks for no PIN that the daemon would not try. */
static void take_pin(const struct token_status *token, uint8_t key[KEY_SIZE])
{
	const char *file = option(OPT_PIN_FILE), *pin;

	if (token->pin_wait && !file)
		die(STATUS_REFUSED, "after %u wrong PINs, wait %s before the next",
		    token->wrong_pins, duration_text(token->pin_wait));
	pin = file ? password_from_file(file)[0] : password_ask("PIN: ");
	if (!pin)
		die(STATUS_BAD_INPUT, "no PIN was typed; without a terminal, use --pin-file");
	derive_key(pin, key);
}

static void pin_unlock(struct control_request *request)
{
	uint32_t seconds = request->seconds;

	request->op = CONTROL_UNLOCK;
	client_call(request, bytes_of(NULL, 0));
	printf("The token is unlocked for %s.\n", duration_text(seconds));
}

void cmd_unlock(void)
{
	struct control_request request = {
		.seconds = option_duration(OPT_FOR, LONGEST_UNLOCK, DEFAULT_UNLOCK),
	};

	state_inspect(client_folder());
	client_start_daemon();
	take_pin(client_ask(CONTROL_STATUS), request.key);
	pin_unlock(&request);
}

void cmd_change_pin(void)
{
	struct control_request request = { .op = CONTROL_CHANGE_PIN };
	uint32_t mib = pin_cost(state_inspect(client_folder()).how.mib);

	take_pin(client_unlocked(), request.key);
	pin_stretch(&request.new_key, stretching_new(0, mib),
		    ask_new_secret("PIN", SHORTEST_PIN, option(OPT_NEW_PIN_FILE),
				   "--new-pin-file"));
	client_call(&request, bytes_of(NULL, 0));
	printf("The PIN is changed.\n");
}

/* Reading an adapter's advertisements needs what advertising needs. */
static void expect_interface(const char *name)
{
	struct mgmt_event reply;

	if (adapter_number(name) == NO_ADAPTER) {
		if (!if_nametoindex(name))
			die(STATUS_NOT_FOUND, "there is no interface '%s'; 'ip link' lists them", name);
	} else if (!mgmt_call(adapter_number(name), MGMT_READ_ADVERTISING, bytes_of("", 0), &reply)) {
		if (errno == EPERM)
			die(STATUS_REFUSED, "advertising over Bluetooth needs CAP_NET_ADMIN; use sudo");
		die(STATUS_NOT_FOUND, "there is no Bluetooth LE adapter '%s'", name);
	}
}

static struct settings chosen_settings(void)
{
	struct settings settings = { .port = option_number(OPT_PORT, 0, UINT16_MAX, TOKEN_PORT) };

	if (!settings_set_interfaces(&settings, option(OPT_INTERFACE)))
		die(STATUS_NOT_FOUND, "there is no interface '%s'; name up to %d, which 'ip link' lists",
		    option(OPT_INTERFACE), MAX_INTERFACES);
	for_each_row(name, settings.interfaces)
		if (**name)
			expect_interface(*name);
	return settings;
}

void cmd_setup(void)
{
	struct control_request request = { .seconds = DEFAULT_UNLOCK };
	struct settings settings = chosen_settings();
	struct state *state = xalloc(sizeof(*state));
	const char *folder = client_folder();
	uint32_t mib = pin_cost(DEFAULT_MIB);

	if (!access(xformat("%s/" STATE_FILE, folder), F_OK))
		die(STATUS_CONFLICT, "'%s' has a token already; 'zia-token pair' adds a host",
		    folder);
	pin_stretch(&state->file_key, stretching_new(0, mib),
		    ask_new_secret("PIN", SHORTEST_PIN, option(OPT_PIN_FILE), "--pin-file"));
	randombytes_buf(state->session_secret, KEY_SIZE);
	randombytes_buf(state->box_secret, KEY_SIZE);

	folder_make(folder, 0700);
	settings_write(folder, &settings);
	errno = -state_write(folder, state, bytes_of("", 0));
	if (errno)
		die_errno("cannot write the token's state in '%s'", folder);

	client_start_daemon();
	memcpy(request.key, state->file_key.key, KEY_SIZE);
	pin_unlock(&request);
	sodium_memzero(state, sizeof(*state));
	if (!option(OPT_NO_PAIR))
		cmd_pair();
}
