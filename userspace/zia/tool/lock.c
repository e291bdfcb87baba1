// SPDX-License-Identifier: GPL-2.0-or-later
/* Locking and unlocking by hand. */
#include <errno.h>
#include <ncr/token.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/account.h"
#include "common/kernel.h"
#include "common/report.h"
#include "recovery.h"
#include "zia/shared/terms.h"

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

static void cmd_lock(void)
{
	set_hold(ncr_token_lock, option_user(NULL), "lock");
}

static void cmd_unlock(void)
{
	struct ncr_token_status token;
	uid_t uid;

	if (option(OPT_RECOVERY)) {
		recovery_unlock(option_user(geteuid() ? NULL : getenv("SUDO_UID")));
		return;
	}
	options_check("unlock without --recovery", RECOVERY_OPTIONS, 0);
	uid = option_user(NULL);
	set_hold(ncr_token_unlock, uid, "unlock");
	if (token_best(kernel(), uid, ANSWER_MS, &token) && token.now.state != NCR_TOKEN_PRESENT)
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
		"says so. With --recovery it asks for the domain's recovery code, and opens your\n"
		"files and gated keys until the time is up, 'zia lock' or a suspend.\n",
		"  zia unlock\n"
		"  zia unlock --recovery --for 8h\n",
		.options = OPT(USER) | OPT(RECOVERY) | RECOVERY_OPTIONS,
	},
	{ }
};
