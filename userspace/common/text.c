// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>
#include <unistr.h>

#include "text.h"

#define BYTE_ORDER_MARK	0xfeff
/* Mail, comments and string literals add these. */
#define QUOTING		">#\"',\\"

/* Widest first: UTF-32's little-endian mark begins with UTF-16's. */
static const struct encoding {
	size_t width;
	bool big_endian;
} encodings[] = {
	{ 4, false }, { 4, true }, { 2, false }, { 2, true },
};

static ucs4_t unit_at(const struct encoding *encoding, const uint8_t *at)
{
	ucs4_t unit = 0;

	for (size_t i = 0; i < encoding->width; i++)
		unit = unit << 8 | at[encoding->big_endian ? i : encoding->width - 1 - i];
	return unit;
}

/* Without a mark, the encoding is the one in which most of the text is Latin. */
static const struct encoding *wide_encoding(struct bytes raw)
{
	for_each_row(encoding, encodings)
		if (raw.len >= encoding->width && unit_at(encoding, raw.data) == BYTE_ORDER_MARK)
			return encoding;

	for_each_row(encoding, encodings) {
		size_t units = raw.len / encoding->width, latin = 0;

		for (size_t i = 0; i < units; i++) {
			ucs4_t unit = unit_at(encoding, raw.data + i * encoding->width);

			latin += unit && unit <= 0xff;
		}
		if (latin > units / 2)
			return encoding;
	}
	return NULL;
}

static void decode_wide(const struct encoding *encoding, struct bytes raw, uint8_t *out)
{
	while (raw.len >= encoding->width) {
		ucs4_t c = unit_at(encoding, bytes_take(&raw, encoding->width).data);
		int len;

		if (encoding->width == 2 && raw.len >= 2) {
			uint16_t pair[] = { c, unit_at(encoding, raw.data) };

			if (u16_mbtouc(&c, pair, 2) == 2)
				bytes_take(&raw, 2);
		}
		len = c && c != BYTE_ORDER_MARK ? u8_uctomb(out, c, 4) : 0;
		if (len > 0)
			out += len;
	}
}

/* Zero bytes are dropped, which also rescues ASCII that was appended in a wide encoding. */
static void decode_narrow(struct bytes raw, uint8_t *out)
{
	const struct bytes mark = bytes_of_string("\xef\xbb\xbf");

	while (raw.len) {
		if (bytes_start_with(raw, mark))
			bytes_take(&raw, mark.len);
		else if (*bytes_take(&raw, 1).data)
			*out++ = raw.data[-1];
	}
}

char *text_decode(struct pool *pool, struct bytes raw)
{
	const struct encoding *encoding = wide_encoding(raw);
	uint8_t *text = pool_alloc(pool, 2 * raw.len);

	if (text && encoding)
		decode_wide(encoding, raw, text);
	else if (text)
		decode_narrow(raw, text);
	return (char *)text;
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
