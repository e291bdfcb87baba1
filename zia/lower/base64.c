// SPDX-License-Identifier: GPL-2.0-only
/* Base64url with no padding. It only ever sees ciphertext, so it may use tables. */

#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/unaligned.h>

#include "base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* One more than each character's value, and zero for the rest. */
static const u8 values[256] = {
	['A'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13,
	['N'] = 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
	['a'] = 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39,
	['n'] = 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52,
	['0'] = 53, 54, 55, 56, 57, 58, 59, 60, 61, 62,
	['-'] = 63,
	['_'] = 64,
};

/* All ones if it is no digit. */
static u32 value_of(u8 c)
{
	return values[c] - 1U;
}

static void encode_run(char *out, const u8 *in, size_t len)
{
	u32 bits;

	for (; len >= 3; len -= 3, in += 3) {
		bits = in[0] << 16 | in[1] << 8 | in[2];
		*out++ = alphabet[bits >> 18];
		*out++ = alphabet[bits >> 12 & 63];
		*out++ = alphabet[bits >> 6 & 63];
		*out++ = alphabet[bits & 63];
	}
	if (len) {
		bits = in[0] << 16 | (len == 2 ? in[1] << 8 : 0);
		*out++ = alphabet[bits >> 18];
		*out++ = alphabet[bits >> 12 & 63];
		if (len == 2)
			*out++ = alphabet[bits >> 6 & 63];
	}
	*out = '\0';
}

/* Adds a terminator. */
void zia_base64_encode(char *text, const void *data, size_t len)
{
	encode_run(text, data, min_t(size_t, len, ZIA_BASE64_HEAD_BYTES));
	if (len <= ZIA_BASE64_HEAD_BYTES)
		return;
	text[ZIA_BASE64_HEAD] = '/';
	encode_run(text + ZIA_BASE64_HEAD + 1, data + ZIA_BASE64_HEAD_BYTES,
		   len - ZIA_BASE64_HEAD_BYTES);
}

static bool decode_run(u8 *out, const char *text, size_t len)
{
	u32 bits;

	for (; len >= 4; len -= 4, text += 4, out += 3) {
		bits = value_of(text[0]) << 18 | value_of(text[1]) << 12 | value_of(text[2]) << 6 |
		       value_of(text[3]);
		if (bits >> 24)
			return false;
		put_unaligned_be24(bits, out);
	}
	if (len < 2)
		return !len;
	bits = value_of(text[0]) << 10 | value_of(text[1]) << 4;
	if (len == 2) {
		*out = bits >> 8;
		return !(bits & ~0xff00);
	}
	bits = bits << 2 | value_of(text[2]);
	put_unaligned_be16(bits >> 2, out);
	return !(bits & ~0x3fffc);
}

/* Returns the number of bytes, or -EBADMSG unless they fit and encode to exactly @text. */
ssize_t zia_base64_decode(void *data, size_t room, const char *text, size_t len)
{
	size_t size = zia_base64_bytes(len), head = min_t(size_t, len, ZIA_BASE64_HEAD);

	if (size > room || zia_base64_chars(size) != len || !decode_run(data, text, head))
		return -EBADMSG;
	if (len == head)
		return size;
	if (text[head] != '/' ||
	    !decode_run(data + ZIA_BASE64_HEAD_BYTES, text + head + 1, len - head - 1))
		return -EBADMSG;
	return size;
}
