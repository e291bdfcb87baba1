// SPDX-License-Identifier: GPL-2.0-or-later
/* Locking and unlocking by hand. */
#include <errno.h>
#include <ncr/token.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/account.h"
#include "common/kernel.h"
#include "common/password.h"
#include "common/report.h"
#include "recovery.h"
#include "zia/shared/places.h"
#include "zia/shared/terms.h"
#include "zia/shared/unlock-request.h"

#define ANSWER_MS	2000
#define RECOVERY_OPTIONS (OPT(FOR) | OPT(ESCROW) | OPT(PASSWORD_FILE))

static void set_hold(int (*call)(struct ncr *, uid_t), uid_t uid, const char *verb)
{
	int ret = call(kernel(), uid);

	if (ret == -ENXIO)
		die(STATUS_NOT_READY, "%s has no token to %s; see 'zia status'", user_name(uid),
		    verb);
	must(ret, "cannot %s", verb);
}

static bool is_open(uid_t uid)
{
	struct ncr_token_status token;

	return token_best(kernel(), uid, ANSWER_MS, &token) && token.now.state == NCR_TOKEN_PRESENT;
}

static void cmd_lock(void)
{
	set_hold(ncr_token_lock, option_user(NULL), "lock");
}

/* Only root may open the device and lend its KEKs, so zia-link does that for the others. */
static struct unlock_reply ask_security_key(uid_t uid, struct bytes pin)
{
	struct unlock_reply reply;

	if (isatty(STDERR_FILENO))
		note("touch the security key when it blinks");
	unlock_ask(run_folder(), uid, 0, pin, &reply);
	return reply;
}

/* A key that was plugged in while it was locked out shows only now that it needs its PIN. */
static void use_security_key(uid_t uid, bool needs_pin)
{
	struct unlock_reply reply = { .status = STATUS_NOT_READY };
	const char *pin = NULL;

	if (option(OPT_PIN_FILE))
		pin = password_from_file(option(OPT_PIN_FILE))[0];
	if (!pin && (!needs_pin || !password_can_ask())) {
		reply = ask_security_key(uid, bytes_of_string(""));
		user_has_security_key(kernel(), uid, &needs_pin);
	}
	if (!pin && needs_pin && reply.status == STATUS_NOT_READY)
		pin = password_ask("PIN of the security key: ");
	if (pin)
		reply = ask_security_key(uid, bytes_of_string(pin));
	if (reply.status && !is_open(uid))
		die(reply.status, "%s", *reply.text ? reply.text : "no PIN was typed");
	if (!reply.status && *reply.text)
		puts(reply.text);
}

static void cmd_unlock(void)
{
	struct ncr_token_status token;
	bool needs_pin;
	uid_t uid;

	if (option(OPT_RECOVERY)) {
		options_check("--recovery", OPT(PIN_FILE), 0);
		recovery_unlock(option_user(geteuid() ? NULL : getenv("SUDO_UID")));
		return;
	}
	options_check("unlock without --recovery", RECOVERY_OPTIONS, 0);
	uid = option_user(NULL);
	set_hold(ncr_token_unlock, uid, "unlock");
	if (user_has_security_key(kernel(), uid, &needs_pin))
		use_security_key(uid, needs_pin);
	else if (token_best(kernel(), uid, ANSWER_MS, &token) &&
		 token.now.state != NCR_TOKEN_PRESENT)
		note("the files stay locked for now: %s", token_state_text(&token.now));
}

const struct command lock_commands[] = {
	{
		"lock", "", cmd_lock,
		"lock your files and keys now, as if your token had left",
		"It returns when they are secured. They stay locked until 'zia unlock', even\n"
		"with the token near. It also ends a recovery unlock. Volumes under local keys\n"
		"are not affected.\n",
		"  zia lock\n"
		"  zia lock --user alice\n",
		.options = OPT(USER),
	}, {
		"unlock", "", cmd_unlock,
		"undo 'zia lock', or open your files without the token",
		"The files open once the token answers. If it does not, or needs its PIN, this\n"
		"says so. For a security key it asks for the PIN and a touch. With --recovery it\n"
		"asks for the domain's recovery code, and opens your files and gated keys until\n"
		"the time is up, 'zia lock' or a suspend.\n",
		"  zia unlock\n"
		"  zia unlock --recovery --for 8h\n",
		.options = OPT(USER) | OPT(PIN_FILE) | OPT(RECOVERY) | RECOVERY_OPTIONS,
	},
	{ }
};
