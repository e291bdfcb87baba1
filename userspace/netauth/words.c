// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "common/input.h"
#include "common/memory.h"
#include "common/report.h"
#include "words.h"

#define MAX_ERRORS	20
#define NO_BREAK_SPACE	"\xc2\xa0"

const char *words_read_file(const char *path)
{
	struct input input = input_open(path);
	size_t len = 0, room = 4096;
	uint8_t *data = xalloc(room);

	while ((len += input_read(input, data + len, room - len).len) == room &&
	       len <= WORDS_MAX_MIB << 20) {
		room *= 4;
		data = memcpy(xalloc(room), data, len);
	}
	if (len > WORDS_MAX_MIB << 20)
		die(STATUS_BAD_INPUT, "%s is larger than %d MiB; check the path", input.name,
		    WORDS_MAX_MIB);
	if (input.fd != STDIN_FILENO)
		close(input.fd);
	return xtext(bytes_of(data, len));
}

bool words_fail(struct words *words, const char *fmt, ...)
{
	char cause[512];
	va_list args;

	if (words->line_failed)
		return false;
	words->line_failed = true;
	va_start(args, fmt);
	vsnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);
	if (++words->errors <= MAX_ERRORS)
		note("%s:%u: %s", words->path, words->line, cause);
	return false;
}

bool words_expected(struct words *words, const char *what)
{
	if (!words->word)
		return words_fail(words, "expected %s, but the line ends", what);
	return words_fail(words, "expected %s, but found '%.80s'", what, words->word);
}

/* The length of the blank at @at, or zero. */
static size_t words_blank(const char *at)
{
	if (!strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
		return strlen(NO_BREAK_SPACE);
	return *at && strchr(" \t\v\f", *at);
}

static const char *skip_blanks(const char *at)
{
	while (words_blank(at))
		at += words_blank(at);
	return at;
}

static void words_advance(struct words *words)
{
	const char *start = skip_blanks(words->at), *stop = start + 1;

	words->word = NULL;
	if (start == words->end || *start == '#')
		return;
	words->is_quoted = *start == '"';
	if (words->is_quoted) {
		start++;
		stop = memchr(start, '"', words->end - start);
		if (!stop) {
			words_fail(words, "a quotation mark is not closed");
			return;
		}
	} else if (*start != ',') {
		while (stop < words->end && !words_blank(stop) && *stop != ',' && *stop != '#')
			stop++;
		/* Taken for a comment, it would turn /srv/#old into all of /srv. */
		if (*stop == '#' && memchr(start, '/', stop - start) && strchr("/~", *start))
			words_fail(words, "a path runs into '#'; quote the path, or put a space "
				   "before the comment");
	}
	words->word = memcpy(xalloc(stop - start), start, stop - start);
	words->at = stop + words->is_quoted;
}

/* A line ends in LF, CRLF or CR. */
static void enter_line(struct words *words)
{
	words->start = words->next_line;
	words->at = words->start;
	words->end = words->at + strcspn(words->at, "\r\n");
	words->next_line = words->end + (strncmp(words->end, "\r\n", 2) ? !!*words->end : 2);
	words->line++;
	words->line_failed = false;
}

bool words_next_line(struct words *words)
{
	if (words->word)
		words_expected(words, "the end of the line");
	for (words->word = NULL; *words->next_line;) {
		enter_line(words);
		words_advance(words);
		if (words->word || words->line_failed)
			return true;
	}
	return false;
}

bool words_accept(struct words *words, const char *keyword)
{
	if (!words->word || words->is_quoted || strcasecmp(words->word, keyword) != 0)
		return false;
	words_advance(words);
	return true;
}

const char *words_take(struct words *words, const char *what)
{
	const char *word = words->word;

	if (!word || !*word || (*word == ',' && !words->is_quoted)) {
		words_expected(words, what);
		return NULL;
	}
	words_advance(words);
	return word;
}

void words_start(struct words *words, const char *path, const char *text, bool is_lenient)
{
	const struct words top = { .path = path, .next_line = text };
	bool has_keyword;

	*words = top;
	has_keyword = words_next_line(words) && words_accept(words, "version");
	if (has_keyword && words_accept(words, "1"))
		return;
	if (has_keyword && (!is_lenient || (words->word && isdigit((unsigned char)*words->word))))
		die(STATUS_BAD_INPUT, "%s:%u: version '%.20s' is unknown; this netauth reads "
		    "version 1", path, words->line, words->word ?: "");
	if (!is_lenient)
		die(STATUS_BAD_INPUT, "%s:%u: the first statement must be 'version 1'", path,
		    words->line ?: 1);
	note("%s:%u: the first statement must be 'version 1'", path, words->line ?: 1);
	*words = top;
	words->errors = 1;
}

const char *words_line(const char *text, unsigned int number)
{
	struct words words = { .next_line = text };
	const char *start, *stop;

	do
		enter_line(&words);
	while (words.line < number && *words.next_line);
	words.line_failed = true;
	start = skip_blanks(words.at);
	do {
		stop = words.at;
		words_advance(&words);
	} while (words.word);
	return xformat("%.*s", stop > start ? (int)(stop - start) : 0, start);
}
