// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>
#include <unistd.h>
#include <unistr.h>

#include "text.h"

#define UTF8_MARK	"\xef\xbb\xbf"
#define UTF16_MARK	0xfeff
/* Mail, comments and string literals add these. */
#define QUOTING		">#\"',\\"

/* Not iconv(), which would leave a secret in a buffer of its own. NULL data: out of memory. */
static struct bytes from_utf16(struct pool *pool, struct bytes raw)
{
	uint16_t *units = pool_alloc(pool, raw.len);
	size_t len = 2 * raw.len;
	uint8_t *text = pool_alloc(pool, len);

	if (!units || !text)
		return bytes_of(NULL, 0);
	memcpy(units, raw.data, raw.len);
	if (*units != UTF16_MARK)
		swab(raw.data, units, (ssize_t)raw.len);
	return u16_to_u8(units, raw.len / 2, text, &len) ? bytes_of(text, len) : raw;
}

char *text_decode(struct pool *pool, struct bytes raw)
{
	const struct bytes mark = bytes_of_string(UTF8_MARK);
	char *text, *out;

	if (bytes_start_with(raw, bytes_of_string("\xff\xfe")) ||
	    bytes_start_with(raw, bytes_of_string("\xfe\xff"))) {
		raw = from_utf16(pool, raw);
		if (!raw.data)
			return NULL;
	}
	text = pool_alloc(pool, raw.len);
	/* Files that were joined have these in the middle. */
	for (out = text; out && raw.len;) {
		if (bytes_start_with(raw, mark))
			bytes_take(&raw, mark.len);
		else if (*bytes_take(&raw, 1).data)
			*out++ = (char)raw.data[-1];
	}
	return text;
}

bool text_from_hex(const char *text, uint8_t *out, size_t *len)
{
	size_t digits = strlen(text);

	return !sodium_hex2bin(out, digits / 2, text, digits, ": \t\r\n", len, NULL);
}

bool text_from_base64(const char *text, uint8_t *out, size_t *len)
{
	return !sodium_base642bin(out, strlen(text), text, strlen(text), " \t\r\n\v\f=" QUOTING,
				  len, NULL, sodium_base64_VARIANT_ORIGINAL_NO_PADDING);
}
