/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes any bytes as text that is safe where it is going. */
#ifndef COMMON_ESCAPE_H
#define COMMON_ESCAPE_H

#include "bytes.h"

#define ESCAPED_SIZE(len) (4 * (len) + 1)

/* For a terminal: what is not a printable character in UTF-8 becomes \xNN. */
void escape_text(char *out, struct bytes raw);
char *as_text(struct bytes raw);

/* The inside of a JSON string. A byte that is not UTF-8 becomes U+FFFD. */
char *as_json(struct bytes raw);
/* Percent-encodes all but RFC 3986's unreserved characters, or else every byte. */
char *as_uri(struct bytes raw, bool every_byte);
char *as_hex(struct bytes raw);
char *as_base64(struct bytes raw);
char *as_pem(const char *label, struct bytes der);

#endif /* COMMON_ESCAPE_H */
