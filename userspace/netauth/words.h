/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a file of statements, one to a line, and reports what is wrong with them. */
#ifndef NETAUTH_WORDS_H
#define NETAUTH_WORDS_H

#include "common/bytes.h"

#define WORDS_MAX_MIB 8

struct words {
	const char *path;	/* for messages */
	unsigned int line;
	unsigned int errors;
	const char *word;	/* the next one, or NULL at the end of the line */

	bool is_quoted;
	bool line_failed;
	const char *start;	/* of the line */
	const char *at, *end;	/* what is left of the line */
	const char *next_line;
};

/* The file as UTF-8, whatever an editor made of it. */
const char *words_read_file(const char *path);
/* Takes the first statement, "version 1". If @is_lenient, only another version is fatal. */
void words_start(struct words *words, const char *path, const char *text, bool is_lenient);
/* Reports what is left of this line, and moves to the next one that has words or has failed. */
bool words_next_line(struct words *words);

/* Takes the next word if it is @keyword, in any case and not in quotes. */
bool words_accept(struct words *words, const char *keyword);
/* Takes any word but a comma. If there is none, reports that @what is missing, and gives NULL. */
const char *words_take(struct words *words, const char *what);

/* These two report the line's first error, and return false. */
__printf(2, 3) bool words_fail(struct words *words, const char *fmt, ...);
bool words_expected(struct words *words, const char *what);

/* Line @number of @text, without its comment and its outer blanks. */
const char *words_line(const char *text, unsigned int number);

#endif /* NETAUTH_WORDS_H */
