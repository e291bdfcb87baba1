// SPDX-License-Identifier: GPL-2.0-or-later
/* The user's KEKs go from the escrow to the kernel, which keeps them and ends the loan. */
#include <ncr/token.h>
#include <stdio.h>
#include <unistd.h>

#include "common/account.h"
#include "common/clock.h"
#include "common/input.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/password.h"
#include "common/report.h"
#include "domain/domain.h"
#include "options.h"
#include "recovery.h"
#include "zia/shared/host.h"
#include "zia/shared/places.h"
#include "zia/shared/terms.h"
#include "zia/shared/unlock-request.h"

#define LOAN_NAME	"recovery"
#define DEFAULT_SECONDS	(8 * HOUR)

const char *recovery_escrow(void)
{
	const char *const paths[] = {
		xformat("%s/" ESCROW_FILE, domain_folder(NULL)), host_path(ESCROW_FILE),
	};

	for_each_row(path, paths)
		if (!access(*path, F_OK))
			return *path;
	return NULL;
}

/* The domain knows a user by the name on their token, which need not be the account's. */
static const char *name_in_domain(struct escrow *escrow, uid_t uid)
{
	struct enrolment enrolment;
	const struct device *token;
	struct config file;

	config_open(&file, host_path(HOST_TOKENS));
	while (config_next(&file)) {
		if (!file.word_count || enrolment_parse(&enrolment, &file) || enrolment.uid != uid)
			continue;
		token = device_with_key(escrow, enrolment.key);
		if (token)
			return token->user;
	}
	return user_name(uid);
}

static void end_other_loans(uid_t uid, uint32_t kept)
{
	struct ncr_token_status *tokens;
	ssize_t count = must(ncr_token_list(kernel(), &tokens), "cannot list the tokens");

	for (const struct ncr_token_status *token = tokens; token < tokens + count; token++)
		if (token->now.uid == uid && token->now.token != kept &&
		    token_is_recovery(&token->now))
			ncr_token_remove(kernel(), token->now.token);
	ncr_free(tokens);
}

static void lend_from_escrow(uid_t uid, uint32_t seconds)
{
	struct ncr_loan_request *loan = xalloc(sizeof(*loan));
	struct update_secrets *secrets = xalloc(sizeof(*secrets));
	struct update *update = xalloc(sizeof(*update));
	const char *path = option(OPT_ESCROW) ?: recovery_escrow(), *name;
	struct escrow *escrow;

	if (!path)
		die(STATUS_NOT_FOUND, "this host has no escrow; as root, copy the authority's to "
		    "'%s', or name one with --escrow", host_path(ESCROW_FILE));
	escrow = escrow_read(path);
	escrow_unlock(escrow, option(OPT_PASSWORD_FILE));
	name = name_in_domain(escrow, uid);
	updates_gather_keks(escrow, name, update, secrets);
	if (!update->kek_count)
		die(STATUS_NOT_FOUND, "the escrow has no KEK of %s; name the user with --user", name);

	*loan = (struct ncr_loan_request){ seconds, update->kek_count, .name = LOAN_NAME };
	for (size_t i = 0; i < update->kek_count; i++) {
		loan->keks[i].info = update->keks[i];
		memcpy(loan->keks[i].key, secrets->keys[i], KEY_SIZE);
	}
	end_other_loans(uid, must(ncr_token_lend(kernel(), uid, loan), "cannot open the files"));
	printf("The files and keys of %s are open for %s, or until 'zia lock' or a suspend.\n",
	       user_name(uid), duration_text(seconds));
}

static struct bytes read_secret(void)
{
	const char *typed;

	if (option(OPT_PASSWORD_FILE))
		return input_slurp(option(OPT_PASSWORD_FILE), "a password file");
	typed = password_ask("The domain's recovery code or passphrase: ");
	if (!typed)
		die(STATUS_BAD_INPUT, "the recovery code is needed; give it with --password-file");
	return bytes_of_string(typed);
}

static void lend_through_link(uid_t uid, uint32_t seconds)
{
	struct unlock_reply reply;
	struct bytes secret;

	if (option(OPT_ESCROW))
		die(STATUS_REFUSED, "only root can name an escrow; use sudo");
	secret = read_secret();
	/* Only its first line counts. */
	if (secret.len > UNLOCK_MAX_SECRET)
		secret.len = UNLOCK_MAX_SECRET;
	unlock_ask(run_folder(), uid, seconds, secret, &reply);
	if (reply.status)
		die(reply.status, "%s", reply.text);
	puts(reply.text);
}

void recovery_unlock(uid_t uid)
{
	uint32_t seconds = option_duration(OPT_FOR, NCR_MAX_LOAN_SECONDS, DEFAULT_SECONDS);

	kernel();
	(geteuid() ? lend_through_link : lend_from_escrow)(uid, seconds);
}
