// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tells a user whose home is locked why, before the login would hang on it, and takes the
 * recovery code. The kernel is what keeps the files shut, so in any doubt this stands aside.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/zia.h>
#include <mntent.h>
#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <security/pam_modutil.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <syslog.h>
#include <unistd.h>

#include "common/clock.h"
#include "zia/shared/unlock-request.h"
#include "zia/shared/terms.h"

#define RECOVERY_SECONDS	(8 * HOUR)
#define MAX_PROMPTS		5
#define ANSWER_MS		3000

struct login {
	pam_handle_t *pam;
	const struct passwd *user;
	struct ncr *ncr;
	int volume;
};

/* Finds the innermost volume that @table puts at or above @path. */
static bool find_volume(const char *table, const char *path, char volume[PATH_MAX])
{
	FILE *file = setmntent(table, "re");
	char line[2 * PATH_MAX];
	struct mntent entry;
	size_t longest = 0;

	*volume = '\0';
	while (file && getmntent_r(file, &entry, line, sizeof(line))) {
		size_t len = strlen(entry.mnt_dir);

		if (len < longest || strncmp(path, entry.mnt_dir, len) != 0 ||
		    (path[len] && path[len] != '/'))
			continue;
		longest = len;
		snprintf(volume, PATH_MAX, "%s", strcmp(entry.mnt_type, "zia") ? "" : entry.mnt_dir);
	}
	if (file)
		endmntent(file);
	return *volume;
}

/* Resolving a path inside a volume could wait, so that comes second. */
static bool find_home(const struct login *login, const char *table, char volume[PATH_MAX])
{
	char real[PATH_MAX];

	return find_volume(table, login->user->pw_dir, volume) ||
	       (realpath(login->user->pw_dir, real) && find_volume(table, real, volume));
}

/* NULL if the home is open. @patience_ms is for a token that may be about to answer. */
static const char *why_locked(const struct login *login, int patience_ms)
{
	struct zia_directory_info root;
	struct ncr_token_status token;
	bool has_token = token_best(login->ncr, login->user->pw_uid, patience_ms, &token);

	if (ioctl(login->volume, ZIA_IOC_DIRECTORY, &root) || root.set.flags & ZIA_SET_LOCAL)
		return NULL;
	if (!has_token)
		return "no token of yours is paired with this host";
	if (token.now.state == NCR_TOKEN_HELD)
		return "they were locked with 'zia lock'";
	if (token.now.state != NCR_TOKEN_PRESENT)
		return token_state_text(&token.now);
	return root.set.flags & ZIA_SET_OPEN ? NULL : "the token does not lease their KEK";
}

static const char *pam_text(pam_handle_t *pam, int item)
{
	const void *text = NULL;

	pam_get_item(pam, item, &text);
	return text ?: "";
}

static void ask_link(const struct login *login, uint32_t seconds, const char *secret)
{
	struct unlock_reply reply;

	unlock_ask(RUN_FOLDER, login->user->pw_uid, seconds, bytes_of_string(secret), &reply);
	if (*reply.text)
		pam_prompt(login->pam, reply.status ? PAM_ERROR_MSG : PAM_TEXT_INFO, NULL, "%s",
			   reply.text);
}

/* NULL if nobody is there to ask. */
static char *ask_secret(const struct login *login, const char *prompt)
{
	char *answer = NULL;

	if (!*pam_text(login->pam, PAM_TTY) ||
	    pam_prompt(login->pam, PAM_PROMPT_ECHO_OFF, &answer, "%s", prompt) != PAM_SUCCESS)
		return NULL;
	return answer;
}

static void forget_secret(char *secret)
{
	if (secret)
		explicit_bzero(secret, strlen(secret));
	free(secret);
}

/* Not for a remote login, whose server may answer any prompt with the password, and use up tries. */
static bool offer_pin(const struct login *login)
{
	bool needs_pin, is_given;
	char *pin = NULL;

	if (user_has_security_key(login->ncr, login->user->pw_uid, &needs_pin) && needs_pin &&
	    !*pam_text(login->pam, PAM_RHOST))
		pin = ask_secret(login, "PIN of the security key, or Enter for the recovery code: ");
	is_given = pin && *pin;
	if (is_given) {
		pam_info(login->pam, "Touch the security key.");
		ask_link(login, 0, pin);
	}
	forget_secret(pin);
	return is_given;
}

/* Returns false if nobody is there to ask. */
static bool offer_recovery(const struct login *login)
{
	char *code = ask_secret(login, "Recovery code, or Enter to try the token: ");
	bool needs_pin;

	if (!code)
		return false;
	if (*code) {
		ask_link(login, RECOVERY_SECONDS, code);
	} else {
		ncr_token_unlock(login->ncr, login->user->pw_uid);
		if (user_has_security_key(login->ncr, login->user->pw_uid, &needs_pin) && !needs_pin)
			ask_link(login, 0, "");
	}
	forget_secret(code);
	return true;
}

static bool await_home(const struct login *login)
{
	const char *why = why_locked(login, 0);

	for (int prompts = 0; why; prompts++) {
		pam_error(login->pam, "Your files are locked: %s.", why);
		if (prompts == MAX_PROMPTS || !(offer_pin(login) || offer_recovery(login))) {
			pam_syslog(login->pam, LOG_NOTICE, "the home of %s is locked: %s",
				   login->user->pw_name, why);
			return false;
		}
		why = why_locked(login, ANSWER_MS);
	}
	return true;
}

static void warn_of_terms(const struct login *login)
{
	char text[TERM_WARNING_SIZE];
	struct ncr_token_status token;
	struct terms terms;

	if (!token_best(login->ncr, login->user->pw_uid, 0, &token))
		return;
	terms = terms_of(login->ncr, &token);
	for (enum term term = 0; term < TERMS; term++)
		if (term_warning(text, &terms, term))
			pam_info(login->pam, "%s", text);
}

static bool is_for_service(pam_handle_t *pam, int argc, const char **argv)
{
	const char prefix[] = "service=";

	for (int i = 0; i < argc; i++)
		if (strncmp(argv[i], prefix, strlen(prefix)) != 0)
			pam_syslog(pam, LOG_ERR, "unknown option: %s", argv[i]);
		else if (!strcmp(argv[i] + strlen(prefix), pam_text(pam, PAM_SERVICE)))
			return true;
	return !argc;
}

static bool may_log_in(pam_handle_t *pam, bool warns)
{
	struct login login = { pam, pam_modutil_getpwnam(pam, pam_text(pam, PAM_USER)), NULL, -1 };
	char volume[PATH_MAX];
	bool is_open = true;

	if (!login.user)
		return true;
	if (find_home(&login, "/proc/self/mounts", volume))
		login.volume = open(volume, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	else if (warns && find_home(&login, _PATH_MNTTAB, volume))
		pam_error(pam, "Your home is not mounted; 'sudo mount %s' will say why.", volume);
	if (login.volume < 0)
		return true;
	if (!ncr_open(&login.ncr)) {
		is_open = await_home(&login);
		if (is_open && warns)
			warn_of_terms(&login);
		ncr_close(login.ncr);
	}
	close(login.volume);
	return is_open;
}

int pam_sm_acct_mgmt(pam_handle_t *pam, int flags, int argc, const char **argv)
{
	(void)flags;
	return !is_for_service(pam, argc, argv) || may_log_in(pam, false) ? PAM_IGNORE :
									    PAM_PERM_DENIED;
}

int pam_sm_open_session(pam_handle_t *pam, int flags, int argc, const char **argv)
{
	return !is_for_service(pam, argc, argv) || may_log_in(pam, !(flags & PAM_SILENT)) ?
	       PAM_IGNORE : PAM_SESSION_ERR;
}

int pam_sm_close_session(pam_handle_t *pam, int flags, int argc, const char **argv)
{
	(void)pam, (void)flags, (void)argc, (void)argv;
	return PAM_IGNORE;
}
