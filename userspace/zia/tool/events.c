// SPDX-License-Identifier: GPL-2.0-or-later
/* Following the tokens as they come and go. */
#include <errno.h>
#include <ncr/token.h>
#include <poll.h>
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
#include "zia/shared/terms.h"

/* No event tells that a term has been renewed or shortened. */
#define TERMS_EVERY_MS 30000

enum kind {
	KIND_START,
	KIND_DEPARTURE,
	KIND_RETURN,
	KIND_CHANGE,
	KIND_EXPIRY,
	KINDS
};

static const char *const kind_names[KINDS] = {
	"start", "departure", "return", "change", "expiry",
};

/* The user's tokens that are present. */
static struct present {
	uint32_t token;
	bool warned[TERMS];
} *present;
static size_t present_count;

static unsigned int wanted_kinds(void)
{
	char *rest = xformat("%s", option(OPT_ON) ?: ""), *word;
	unsigned int kinds = 0;

	while ((word = strtok_r(rest, ", \t", &rest))) {
		enum kind kind = 0;

		while (kind < KINDS && strcasecmp(word, kind_names[kind]) != 0)
			kind++;
		if (kind == KINDS)
			die(STATUS_USAGE, "--on takes start, departure, return, change and expiry, "
			    "not '%s'", word);
		kinds |= 1U << kind;
	}
	if (option(OPT_ON) && !kinds)
		die(STATUS_USAGE, "--on is empty; give it departure, for example");
	return kinds ?: ~(1U << KIND_EXPIRY);
}

/* A user with several tokens departs with the last, and returns with the first. */
static enum kind presence_track(const struct ncr_token_event *event)
{
	size_t at = 0;

	while (at < present_count && present[at].token != event->token)
		at++;
	if ((at < present_count) == (event->state == NCR_TOKEN_PRESENT))
		return KIND_CHANGE;
	if (at < present_count) {
		present[at] = present[--present_count];
		return present_count ? KIND_CHANGE : KIND_DEPARTURE;
	}
	present = allocated(reallocarray(present, present_count + 1, sizeof(*present)));
	present[present_count++] = (struct present){ .token = event->token };
	return present_count > 1 ? KIND_CHANGE : KIND_RETURN;
}

static void run_hook(enum kind kind, const struct ncr_token_event *event, const char *warning)
{
	const char *words[] = { "sh", "-c", option(OPT_EXEC), NULL };
	pid_t pid;

	if (setenv("ZIA_EVENT", kind_names[kind], 1) ||
	    setenv("ZIA_STATE", ncr_token_state_name(event->state), 1) ||
	    setenv("ZIA_TOKEN_NUMBER", xformat("%u", event->token), 1) ||
	    setenv("ZIA_MESSAGE", warning ?: token_state_text(event), 1) ||
	    setenv("ZIA_USER", user_name(event->uid), 1))
		allocated(NULL);
	pid = spawn(words, (struct spawn_options){ .path = "/bin/sh" });
	if (pid < 0 || child_wait(pid, 0))
		note("the command failed at this %s: %s", kind_names[kind], option(OPT_EXEC));
}

static void print_event(enum kind kind, const struct ncr_token_event *event, const char *warning)
{
	const char *state = ncr_token_state_name(event->state);
	bool securing = event->flags & NCR_TOKEN_SECURING;

	if (option(OPT_JSON))
		printf("{\"event\": \"%s\", \"token\": %u, \"user\": \"%s\", \"state\": \"%s\", "
		       "\"securing\": %s, \"keks\": %u, \"leased\": %u%s}\n", kind_names[kind],
		       event->token, as_json(bytes_of_string(user_name(event->uid))), state,
		       securing ? "true" : "false", event->kek_count, event->leased_count,
		       warning ? xformat(", \"message\": \"%s\"", warning) : "");
	else if (warning)
		printf("%s: %s\n", kind_names[kind], warning);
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
		(option(OPT_EXEC) ? run_hook : print_event)(kind, event, NULL);
	memory_release(mark);
}

/* Once for each time that an end comes near. */
static void warn_of_terms(struct present *token)
{
	const void *mark = memory_mark();
	char text[TERM_WARNING_SIZE];
	struct ncr_token_status status;
	struct terms terms;

	if (ncr_token_status(kernel(), token->token, &status))
		return;
	terms = terms_of(kernel(), &status);
	for (enum term term = 0; term < TERMS; term++) {
		bool is_near = term_warning(text, &terms, term);

		if (is_near && !token->warned[term])
			(option(OPT_EXEC) ? run_hook : print_event)(KIND_EXPIRY, &status.now, text);
		token->warned[term] = is_near;
	}
	memory_release(mark);
}

static void follow_tokens(int watch, uid_t uid, unsigned int wanted)
{
	bool warns = wanted >> KIND_EXPIRY & 1;
	struct pollfd ready = { watch, POLLIN, 0 };
	struct ncr_token_event event;

	for (;;) {
		for (size_t i = 0; warns && i < present_count; i++)
			warn_of_terms(&present[i]);
		if (warns && present_count && poll(&ready, 1, TERMS_EVERY_MS) <= 0)
			continue;
		if (TEMP_FAILURE_RETRY(read(watch, &event, sizeof(event))) != sizeof(event))
			die_errno("cannot watch the tokens");
		if (event.uid == uid)
			presence_announce(presence_track(&event), &event, wanted);
	}
}

static void cmd_events(void)
{
	unsigned int wanted = wanted_kinds();
	struct ncr_token_status *tokens;
	uid_t uid = option_user(NULL);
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
	follow_tokens(watch, uid, wanted);
}

const struct command events_commands[] = {
	{
		"events", "", cmd_events,
		"print a line, or run a command, whenever your token comes or goes",
		"It runs until it is stopped. The events are start (each token, as it is at\n"
		"first), departure (your last token has left), return (the first is back) and\n"
		"change (any other). With --on there is also expiry: an unlock, a binding or a\n"
		"certificate ends soon. Commands run one at a time, and find ZIA_EVENT,\n"
		"ZIA_STATE, ZIA_MESSAGE, ZIA_TOKEN_NUMBER and ZIA_USER in their environment.\n",
		"  zia events --json\n"
		"  zia events --on departure --exec 'loginctl lock-session'\n",
		.options = OPT(EXEC) | OPT(ON) | OPT(USER) | OPT(JSON),
	},
	{ }
};
