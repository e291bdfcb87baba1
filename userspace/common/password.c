// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <termios.h>
#include <uniconv.h>
#include <unistd.h>
#include <unistr.h>

#include "escape.h"
#include "input.h"
#include "memory.h"
#include "output.h"
#include "password.h"
#include "report.h"

#define MAX_PASSWORD	1024
#define MAX_INPUT_LINE	4096
#define MAX_GUESSES	4

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

static int terminal;
static struct termios saved_mode;

static void add_guess(const char **guesses, const void *text, size_t len)
{
	char *guess = memcpy(xalloc(len), text, len);

	if (len > MAX_PASSWORD)
		return;
	for (; *guesses; guesses++)
		if (!strcmp(*guesses, guess))
			return;
	*guesses = guess;
}

const char **password_from_file(const char *path)
{
	const char **guesses = xalloc((MAX_GUESSES + 1) * sizeof(*guesses));
	struct bytes raw = input_slurp(path, "a password file");
	const char *text = xtext(raw), *start = text + strspn(text, " \t\r\n");
	size_t len = strcspn(text, "\r\n"), trimmed = strcspn(start, "\r\n"), size = 3 * len;
	uint8_t *utf8 = xalloc(size);

	if (len > MAX_PASSWORD)
		die(STATUS_BAD_INPUT,
		    "the first line of %s is too long for a password; check the path",
		    input_name(path));
	add_guess(guesses, text, len);

	while (trimmed && strchr(" \t", start[trimmed - 1]))
		trimmed--;
	add_guess(guesses, start, trimmed);

	/* Given this same file, OpenSSL took the byte-order mark and the CR for part of it. */
	add_guess(guesses, raw.data, strcspn((const char *)raw.data, "\n"));

	/* What is not UTF-8 is what Windows saves as "ANSI". */
	if (u8_check((const uint8_t *)text, len) &&
	    u8_conv_from_encoding("CP1252", iconveh_error, text, len, NULL, utf8, &size))
		add_guess(guesses, utf8, size);
	return guesses;
}

static void restore_terminal(void)
{
	tcsetattr(terminal, TCSANOW, &saved_mode);
}

static void restore_and_die(int number)
{
	restore_terminal();
	signal(number, SIG_DFL);
	raise(number);
}

static bool open_terminal(void)
{
	if (isatty(STDIN_FILENO))
		terminal = STDIN_FILENO;
	else if (isatty(STDERR_FILENO))
		terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
	else
		return false;
	return terminal >= 0 && !tcgetattr(terminal, &saved_mode);
}

static void hide_typing(void)
{
	struct termios mode = saved_mode;

	for_each_row(number, fatal_signals)
		if (signal(*number, restore_and_die) == SIG_IGN)
			signal(*number, SIG_IGN);
	mode.c_lflag &= ~ECHO;
	mode.c_lflag |= ECHONL | ICANON;
	if (tcsetattr(terminal, TCSANOW, &mode))
		die_errno("cannot hide the password on this terminal");
}

bool password_can_ask(void)
{
	static bool is_open;

	is_open = is_open || open_terminal();
	return is_open;
}

char *password_ask(const char *prompt)
{
	char *line = xalloc(MAX_INPUT_LINE);
	ssize_t len;

	if (!password_can_ask())
		return NULL;
	hide_typing();
	if (!write_all(terminal, bytes_of_string(prompt)))
		write_all(STDERR_FILENO, bytes_of_string(prompt));
	len = read(terminal, line, MAX_INPUT_LINE);
	restore_terminal();
	line[strcspn(line, "\r\n")] = '\0';
	return len > 0 ? line : NULL;
}

const char **password_from_terminal(const char *source)
{
	const char **guesses = xalloc(2 * sizeof(*guesses));
	const char *line;

	if (!password_can_ask())
		die(STATUS_BAD_INPUT,
		    "%s is encrypted, and there is no terminal to ask for its password; "
		    "give it with --password-file", source);
	line = password_ask(xformat("Password for %s: ", as_text(bytes_of_string(source))));
	if (!line)
		die(STATUS_BAD_INPUT, "no password was typed for %s", source);
	add_guess(guesses, line, strlen(line));
	return guesses;
}
