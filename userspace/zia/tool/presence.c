// SPDX-License-Identifier: GPL-2.0-or-later
/* Locking by hand, and following the tokens as they come and go. */
#include <errno.h>
#include <ncr/token.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/account.h"
#include "common/escape.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/process.h"
#include "common/report.h"

enum kind {
	KIND_START,
	KIND_DEPARTURE,
	KIND_RETURN,
	KIND_CHANGE,
	KINDS
};

static const char *const kind_names[KINDS] = { "start", "departure", "return", "change" };

/* The user's tokens that are present. */
static uint32_t *present;
static size_t present_count;

static uid_t chosen_user(void)
{
	uid_t uid = option(OPT_USER) ? user_parse(option(OPT_USER)) : geteuid();

	if (geteuid() && uid != geteuid())
		die(STATUS_REFUSED, "only root can name another user");
	return uid;
}

static void presence_hold(int (*call)(struct ncr *, uid_t), const char *verb)
{
	uid_t uid = chosen_user();
	int ret = call(kernel(), uid);

	if (ret == -ENXIO)
		die(STATUS_NOT_READY, "%s has no token to %s; see 'zia status'", user_name(uid),
		    verb);
	must(ret, "cannot %s", verb);
}

static void cmd_lock(void)
{
	presence_hold(ncr_token_lock, "lock");
}

static void cmd_unlock(void)
{
	presence_hold(ncr_token_unlock, "unlock");
}

static unsigned int wanted_kinds(void)
{
	char *rest = xformat("%s", option(OPT_ON) ?: ""), *word;
	unsigned int kinds = 0;

	while ((word = strtok_r(rest, ", \t", &rest))) {
		enum kind kind = 0;

		while (kind < KINDS && strcasecmp(word, kind_names[kind]) != 0)
			kind++;
		if (kind == KINDS)
			die(STATUS_USAGE,
			    "--on takes start, departure, return and change, not '%s'", word);
		kinds |= 1U << kind;
	}
	if (option(OPT_ON) && !kinds)
		die(STATUS_USAGE, "--on is empty; give it departure, for example");
	return kinds ?: ~0U;
}

/* A user with several tokens departs with the last, and returns with the first. */
static enum kind presence_track(const struct ncr_token_event *event)
{
	size_t at = 0;

	while (at < present_count && present[at] != event->token)
		at++;
	if ((at < present_count) == (event->state == NCR_TOKEN_PRESENT))
		return KIND_CHANGE;
	if (at < present_count) {
		present[at] = present[--present_count];
		return present_count ? KIND_CHANGE : KIND_DEPARTURE;
	}
	present = allocated(reallocarray(present, present_count + 1, sizeof(*present)));
	present[present_count++] = event->token;
	return present_count > 1 ? KIND_CHANGE : KIND_RETURN;
}

static void run_hook(enum kind kind, const struct ncr_token_event *event)
{
	const char *words[] = { "sh", "-c", option(OPT_EXEC), NULL };
	pid_t pid;

	if (setenv("ZIA_EVENT", kind_names[kind], 1) ||
	    setenv("ZIA_STATE", ncr_token_state_name(event->state), 1) ||
	    setenv("ZIA_TOKEN_NUMBER", xformat("%u", event->token), 1) ||
	    setenv("ZIA_USER", user_name(event->uid), 1))
		allocated(NULL);
	pid = spawn(words, (struct spawn_options){ .path = "/bin/sh" });
	if (pid < 0 || child_wait(pid, 0))
		note("the command failed at this %s: %s", kind_names[kind], option(OPT_EXEC));
}

static void print_event(enum kind kind, const struct ncr_token_event *event)
{
	const char *state = ncr_token_state_name(event->state);
	bool securing = event->flags & NCR_TOKEN_SECURING;

	if (option(OPT_JSON))
		printf("{\"event\": \"%s\", \"token\": %u, \"user\": \"%s\", \"state\": \"%s\", "
		       "\"securing\": %s, \"keks\": %u, \"leased\": %u}\n", kind_names[kind],
		       event->token, as_json(bytes_of_string(user_name(event->uid))), state,
		       securing ? "true" : "false", event->kek_count, event->leased_count);
	else
		printf("%s: token %u is %s%s, with %u of %u KEKs leased\n", kind_names[kind],
		       event->token, state, securing ? " (securing)" : "", event->leased_count,
		       event->kek_count);
	output_finish();
}

static void presence_announce(enum kind kind, const struct ncr_token_event *event,
			      unsigned int wanted)
{
	const void *mark = memory_mark();

	if (wanted >> kind & 1)
		(option(OPT_EXEC) ? run_hook : print_event)(kind, event);
	memory_release(mark);
}

static void cmd_events(void)
{
	unsigned int wanted = wanted_kinds();
	struct ncr_token_status *tokens;
	struct ncr_token_event event;
	uid_t uid = chosen_user();
	size_t count;
	int watch;

	if (option(OPT_EXEC))
		options_check("--exec", OPT(JSON), 0);
	if (option(OPT_EXEC) && !*option(OPT_EXEC))
		die(STATUS_USAGE, "--exec is empty; give it a command");
	watch = (int)must(ncr_token_watch(kernel()), "cannot watch the tokens");
	count = must(ncr_token_list(kernel(), &tokens), "cannot list the tokens");
	for (size_t i = 0; i < count; i++) {
		if (tokens[i].now.uid != uid)
			continue;
		presence_track(&tokens[i].now);
		presence_announce(KIND_START, &tokens[i].now, wanted);
	}
	ncr_free(tokens);
	for (;;) {
		ssize_t len = read(watch, &event, sizeof(event));

		if (len < 0 && errno != EINTR)
			die_errno("cannot watch the tokens");
		if (len == sizeof(event) && event.uid == uid)
			presence_announce(presence_track(&event), &event, wanted);
	}
}

const struct command presence_commands[] = {
	{
		"lock", "", cmd_lock,
		"lock your files and keys now, as if your token had left",
		"It returns when they are secured. They stay locked until 'zia unlock', even\n"
		"with the token near. Volumes under local keys are not affected.\n",
		"  zia lock\n"
		"  zia lock --user alice\n",
		.options = OPT(USER),
	}, {
		"unlock", "", cmd_unlock,
		"undo 'zia lock'",
		"The files open again once the token answers. This does not wait for that.\n",
		"  zia unlock\n",
		.options = OPT(USER),
	}, {
		"events", "", cmd_events,
		"print a line, or run a command, whenever your token comes or goes",
		"It runs until it is stopped. The events are start (each token, as it is at\n"
		"first), departure (your last token has left), return (the first is back) and\n"
		"change (any other). Commands run one at a time, and find ZIA_EVENT, ZIA_STATE,\n"
		"ZIA_TOKEN_NUMBER and ZIA_USER in their environment.\n",
		"  zia events --json\n"
		"  zia events --on departure --exec 'loginctl lock-session'\n",
		.options = OPT(EXEC) | OPT(ON) | OPT(USER) | OPT(JSON),
	},
	{ }
};
