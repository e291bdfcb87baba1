// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/param.h>
#include <unictype.h>
#include <unistr.h>

#include "escape.h"
#include "memory.h"

#define PEM_LINE	64
#define NOT_UTF8	((ucs4_t)-1)

/* Takes one character off @raw, or one byte that is not part of any. */
static struct bytes take_character(struct bytes *raw, ucs4_t *c)
{
	int len = u8_mbtoucr(c, raw->data, raw->len);

	if (len > 0)
		return bytes_take(raw, len);
	*c = NOT_UTF8;
	return bytes_take(raw, 1);
}

static bool is_harmless(ucs4_t c)
{
	return c != NOT_UTF8 && !uc_is_cntrl(c) && !uc_is_property_bidi_control(c);
}

void escape_text(char *out, struct bytes raw)
{
	while (raw.len) {
		ucs4_t c;
		struct bytes character = take_character(&raw, &c);

		if (is_harmless(c))
			out = mempcpy(out, character.data, character.len);
		else
			for (size_t i = 0; i < character.len; i++)
				out += sprintf(out, "\\x%02x", character.data[i]);
	}
	*out = '\0';
}

char *as_text(struct bytes raw)
{
	char *text = xalloc(ESCAPED_SIZE(raw.len));

	escape_text(text, raw);
	return text;
}

char *as_json(struct bytes raw)
{
	char *text = xalloc(strlen("\\ufffd") * raw.len), *out = text;

	while (raw.len) {
		ucs4_t c;
		struct bytes character = take_character(&raw, &c);

		if (c == '"' || c == '\\')
			*out++ = '\\';
		if (is_harmless(c))
			out = mempcpy(out, character.data, character.len);
		else if (c == '\n')
			out = stpcpy(out, "\\n");
		else
			out += sprintf(out, "\\u%04x", c == NOT_UTF8 ? 0xfffd : c);
	}
	return text;
}

char *as_uri(struct bytes raw, bool every_byte)
{
	char *text = xalloc(3 * raw.len), *out = text;

	for (size_t i = 0; i < raw.len; i++) {
		uint8_t c = raw.data[i];

		if (!every_byte && c && (isalnum(c) || strchr("-._~", c)))
			*out++ = (char)c;
		else
			out += sprintf(out, "%%%02X", c);
	}
	return text;
}

char *as_hex(struct bytes raw)
{
	return sodium_bin2hex(xalloc(2 * raw.len), 2 * raw.len + 1, raw.data, raw.len);
}

char *as_base64(struct bytes raw)
{
	const int variant = sodium_base64_VARIANT_ORIGINAL;
	size_t size = sodium_base64_encoded_len(raw.len, variant);

	return sodium_bin2base64(xalloc(size), size, raw.data, raw.len, variant);
}

char *as_pem(const char *label, struct bytes der)
{
	struct bytes rest = bytes_of_string(as_base64(der));
	char *body = xalloc(rest.len + rest.len / PEM_LINE + 1), *out = body;

	while (rest.len) {
		struct bytes line = bytes_take(&rest, MIN(rest.len, PEM_LINE));

		out = mempcpy(out, line.data, line.len);
		*out++ = '\n';
	}
	return xformat("-----BEGIN %s-----\n%s-----END %s-----\n", label, body, label);
}
