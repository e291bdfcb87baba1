// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <uninorm.h>
#include <unistd.h>
#include <unistr.h>

#include "ask.h"
#include "common/memory.h"
#include "common/password.h"
#include "common/report.h"
#include "common/strength.h"

#define BLANKS		" \t\r\n"
#define MAX_ANSWER	64
/* Normalizing makes UTF-8 at most this many times longer. */
#define MAX_GROWTH	3
/* A million million guesses: 35 years at 1,000 a second. */
#define FEWEST_BITS	40

/* Without the blanks around it, which no new secret has. */
static const char *secret_trimmed(const char *typed)
{
	int len;

	typed += strspn(typed, BLANKS);
	for (len = strlen(typed); len && strchr(BLANKS, typed[len - 1]); len--)
		;
	return xformat("%.*s", len, typed);
}

/* Bytes that are not UTF-8 stay as they are. */
static const char *normalize_secret(const char *secret, uninorm_t form)
{
	size_t len = strlen(secret), size = MAX_GROWTH * len + 1;

	if (u8_check((const uint8_t *)secret, len))
		return secret;
	return allocated(u8_normalize(form, (const uint8_t *)secret, len, xalloc(size), &size));
}

const char **secret_spellings(const char *typed)
{
	const char **all = xalloc((MAX_SPELLINGS + 1) * sizeof(*all)), **next = all;
	const char *secret = secret_trimmed(typed);
	const char *decomposed = normalize_secret(secret, UNINORM_NFD);

	*next++ = normalize_secret(secret, UNINORM_NFC);
	if (strcmp(decomposed, *all) != 0)
		*next++ = decomposed;
	if (strcmp(secret, *all) != 0 && strcmp(secret, decomposed) != 0)
		*next = secret;
	return all;
}

bool ask_yes(const char *fmt, ...)
{
	char line[MAX_ANSWER + 1] = {}, c;
	const char *answer;
	va_list args;

	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	printf(" [y/N]%c", isatty(STDIN_FILENO) ? ' ' : '\n');
	fflush(stdout);

	/* By bytes, so that the next question gets the next line. */
	for (size_t len = 0; len < MAX_ANSWER && read(STDIN_FILENO, &c, 1) == 1 && c != '\n';)
		line[len++] = c;
	answer = secret_trimmed(line);
	return !strcasecmp(answer, "y") || !strcasecmp(answer, "yes");
}

const char *ask_new_secret(const char *what, size_t shortest, const char *file,
			   const char *option)
{
	const char *secret, *again;

	if (!file && !password_can_ask())
		die(STATUS_BAD_INPUT, "there is no terminal to ask for the new %s; give it with %s",
		    what, option);
	secret = file ? password_from_file(file)[0] : password_ask(xformat("New %s: ", what));
	secret = *secret_spellings(secret ?: "");
	if (u8_mbsnlen((const uint8_t *)secret, strlen(secret)) < shortest)
		die(STATUS_BAD_INPUT, "the new %s is too short; it needs %zu characters or more",
		    what, shortest);
	if (strength_in_bits(secret) < FEWEST_BITS)
		die(STATUS_BAD_INPUT, "a computer could guess the new %s from a copy of the files; "
		    "use four unrelated words, or ten random letters and digits", what);
	again = file ? secret : password_ask("The same again: ");
	if (strcmp(secret, *secret_spellings(again ?: "")) != 0)
		die(STATUS_BAD_INPUT, "the two differ, so nothing was changed; try again");
	return secret;
}
