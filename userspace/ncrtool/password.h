/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each of these returns the strings that may be meant, the likeliest first, and then NULL. */
#ifndef NCRTOOL_PASSWORD_H
#define NCRTOOL_PASSWORD_H

const char **password_from_file(const char *path);
/* @source names the file that needs it. */
const char **password_from_terminal(const char *source);

#endif /* NCRTOOL_PASSWORD_H */
