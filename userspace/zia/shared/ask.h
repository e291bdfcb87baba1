/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions for the person at the keyboard. */
#ifndef ZIA_ASK_H
#define ZIA_ASK_H

#include "common/bytes.h"

#define MAX_SPELLINGS 3

/* Takes one line from standard input. Anything but "y" or "yes" is no. */
__printf(1, 2) bool ask_yes(const char *fmt, ...);
/*
 * A new PIN or passphrase, as @what calls it, of at least @shortest characters: the first line of
 * @file, or if that is NULL, typed twice. Dies, naming @option, if there is no terminal.
 * One that is easy to guess is refused. The result is the first of its spellings.
 */
const char *ask_new_secret(const char *what, size_t shortest, const char *file,
			   const char *option);
/*
 * The bytes that a secret may have been set with, and then NULL. Keyboards differ on whether an
 * accent is a character of its own. None has blanks around it.
 */
const char **secret_spellings(const char *typed);

#endif /* ZIA_ASK_H */
