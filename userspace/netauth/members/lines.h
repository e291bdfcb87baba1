/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file "enrolled", whose lines a roster has too. netauth(1) lists them. */
#ifndef NETAUTH_LINES_H
#define NETAUTH_LINES_H

#include "enrolled.h"
#include "netauth/words.h"

#define ENROLLED_FILE	"enrolled"
/* The authority's host, until a roster names it. */
#define AUTHORITY_NAME	"authority"

/* Bad lines are reported, and then fatal unless @lenient. */
struct enrolled *enrolled_from_file(const char *path, bool lenient);
/* That of the configuration's directory. A missing one is empty. */
struct enrolled *enrolled_read(bool lenient);
void enrolled_write(const struct enrolled *enrolled);

/* From the next line to the last. */
struct enrolled *lines_parse(struct words *words);
/* The users, the hosts and the revocations. */
void lines_print(FILE *out, const struct enrolled *enrolled);

bool lines_take_number(struct words *words, const char *what, uint32_t *number);
bool lines_take_key(struct words *words, struct key *key);

#endif /* NETAUTH_LINES_H */
