/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Passwords, passphrases and PINs. */
#ifndef COMMON_PASSWORD_H
#define COMMON_PASSWORD_H

#include <stdbool.h>

/* Each of these returns the strings that may be meant, the likeliest first, and then NULL. */
const char **password_from_file(const char *path);
/* @source names the file that needs it. */
const char **password_from_terminal(const char *source);

/* Whether there is a terminal. */
bool password_can_ask(void);
/* One line, typed unseen. NULL if there is no terminal, or its input has ended. */
char *password_ask(const char *prompt);

#endif /* COMMON_PASSWORD_H */
