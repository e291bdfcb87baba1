// SPDX-License-Identifier: GPL-2.0-or-later
/* The one program that talks to security keys. Each run is short, and no daemon ever has a KEK. */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/account.h"
#include "common/command.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/password.h"
#include "common/report.h"
#include "paired.h"
#include "zia/shared/host.h"
#include "zia/shared/places.h"

#define STACK_IN_USE (128 * 1024UL)

enum option { OPT_PIN_FILE, OPT_HELP, OPT_VERSION, OPT_COUNT };

static const struct option_row options[OPT_COUNT] = {
	[OPT_PIN_FILE] = { "pin-file", "FILE", "its first line is the security key's PIN", false },
	[OPT_HELP] = { "help", NULL, "show this help", false },
	[OPT_VERSION] = { "version", NULL, "show the version", false },
};

/* Runs take turns, so that one key is never asked for two touches at once. */
static void take_turn(void)
{
	int lock;

	if (geteuid())
		die(STATUS_REFUSED, "this is for root; run 'zia unlock'");
	folder_make(run_folder(), 0755);
	lock = open(xformat("%s/.fido2.lock", run_folder()), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (lock < 0 || flock(lock, LOCK_EX))
		die_errno("cannot lock '%s'", run_folder());
	if (sodium_init() < 0)
		die(STATUS_SYSTEM, "cannot start libsodium");
}

/* Only the likeliest reading of a file is tried, since each try counts. */
static const char *take_pin(struct security_key *key)
{
	const char *file = option(OPT_PIN_FILE), *pin;

	security_key_pin_tries(key);
	pin = file ? password_from_file(file)[0] : password_ask("PIN of the security key: ");
	if (!pin || !*pin)
		die(STATUS_NOT_READY, "the security key needs its PIN; run 'zia unlock' on a terminal, "
		    "or give --pin-file");
	return pin;
}

static struct security_key *key_of(const struct paired *paired, struct security_key *keys)
{
	while (keys && !security_key_has(keys, &paired->credential))
		keys = keys->next;
	return keys;
}

static void open_with(const struct paired *paired, struct security_key *key, const char *pin)
{
	paired_open(paired, key, security_key_secret(key, &paired->credential, pin));
	sodium_stackzero(STACK_IN_USE);
	printf("The security key %s has opened the files and keys of %s.\n",
	       paired->update.cert.name, user_name(paired->uid));
}

static void cmd_open(void)
{
	uid_t uid = user_parse(operand(0));
	struct security_key *keys, *key;
	struct paired *all;

	take_turn();
	all = paired_list();
	for (const struct paired *paired = all; paired; paired = paired->next)
		if (paired->uid == uid && paired_is_open(paired))
			return;
	keys = security_keys_open();
	for (const struct paired *paired = all; paired; paired = paired->next) {
		key = paired->uid == uid ? key_of(paired, keys) : NULL;
		if (!key)
			continue;
		if (paired->credential.has_pin)
			paired_await_pin(paired, key);
		open_with(paired, key, paired->credential.has_pin ? take_pin(key) : NULL);
		return;
	}
	if (keys)
		die(STATUS_REFUSED, "the security key that is plugged in is not paired for %s",
		    user_name(uid));
	die(STATUS_NOT_READY, "no security key is plugged in");
}

static void cmd_plugged(void)
{
	struct security_key *keys, *key;

	take_turn();
	keys = security_keys_open();
	for (const struct paired *paired = paired_list(); paired; paired = paired->next) {
		key = paired_is_open(paired) || paired_is_held(paired) ? NULL : key_of(paired, keys);
		if (key && paired->credential.has_pin)
			paired_await_pin(paired, key);
		else if (key)
			open_with(paired, key, NULL);
	}
}

/* The one that is not yet paired, so that a spare can be plugged in beside the first. */
static struct security_key *new_key(uid_t uid)
{
	struct security_key *keys = security_keys_open(), *found = NULL;
	const struct paired *all = paired_list();

	if (!keys)
		die(STATUS_NOT_READY, "no security key is plugged in");
	for (struct security_key *key = keys; key; key = key->next) {
		const struct paired *paired = all;

		while (paired && (paired->uid != uid || !security_key_has(key, &paired->credential)))
			paired = paired->next;
		if (!paired && found)
			die(STATUS_CONFLICT, "several new security keys are plugged in; leave one");
		found = paired ? found : key;
	}
	if (!found)
		die(STATUS_CONFLICT, "that security key is paired for %s already; to pair it anew, "
		    "first run 'zia unpair'", user_name(uid));
	return found;
}

/* It keeps the secret while 'zia pair' has the key certified, which saves a third touch. */
static void cmd_enrol(void)
{
	struct fido2_credential credential = { 0 };
	uid_t uid = user_parse(operand(0));
	struct security_key *key;
	const uint8_t *secret;
	const char *pin;
	char done;

	output_expect_binary();
	take_turn();
	key = new_key(uid);
	security_key_expect_extension(key);
	credential.has_pin = fido_dev_has_pin(key->device);
	pin = credential.has_pin ? take_pin(key) : NULL;
	random_fill(credential.key, sizeof(credential.key));
	random_fill(credential.salt, sizeof(credential.salt));
	credential.id = security_key_make_credential(key, pin);
	secret = security_key_secret(key, &credential, pin);
	crypto_scalarmult_base(credential.box_key, secret);

	if (write_all(STDOUT_FILENO, fido2_credential_format(&credential)) &&
	    read(STDOUT_FILENO, &done, sizeof(done)) == sizeof(done))
		for (const struct paired *paired = paired_list(); paired; paired = paired->next)
			if (!memcmp(paired->credential.key, credential.key, PUBLIC_KEY_SIZE))
				paired_open(paired, key, secret);
	sodium_stackzero(STACK_IN_USE);
}

static const struct command commands[] = {
	{
		"open", "USER", cmd_open,
		"open a user's files with their security key",
		"'zia unlock' runs this. It asks for the key's PIN, if it has one, and a touch.\n",
		"  zia-fido2 open alice\n",
		.options = OPT(PIN_FILE),
	}, {
		"plugged", "", cmd_plugged,
		"act on each paired key that is plugged in",
		"zia-link runs this. A key with no PIN blinks for a touch, and one with a PIN\n"
		"then shows as locked.\n",
		"  zia-fido2 plugged\n",
		.options = 0,
	}, {
		"enrol", "USER", cmd_enrol,
		"make a credential on a new key",
		"'zia pair --fido2' runs this, with a socket for its standard output.\n",
		"  zia-fido2 enrol alice\n",
		.options = OPT(PIN_FILE),
	},
	{ }
};

static const struct command *const tables[] = { commands, NULL };

static const struct program zia_fido2 = {
	.name = "zia-fido2",
	.about = "Talks to FIDO2 security keys, for zia and zia-link.\n",
	.epilogue = "It exits as zia does.\n",
	.options = options,
	.option_count = OPT_COUNT,
	.tables = tables,
};

int main(int argc, char **argv)
{
	return program_run(&zia_fido2, argc, argv);
}
