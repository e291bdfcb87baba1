// SPDX-License-Identifier: GPL-2.0-only
/* Base64url with no padding. It only ever sees ciphertext, so it may use tables. */

#include <linux/errno.h>
#include <linux/minmax.h>

#include "base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

static int value_of(char c)
{
	if (c >= 'a' && c <= 'z')
		return c - 'a' + 26;
	if (c >= 'A' && c <= 'Z')
		return c - 'A';
	if (c >= '0' && c <= '9')
		return c - '0' + 52;
	if (c == '-')
		return 62;
	return c == '_' ? 63 : -1;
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
	unsigned int count = 0;
	u32 bits = 0;

	for (size_t i = 0; i < len; i++) {
		int value = value_of(text[i]);

		if (value < 0)
			return false;
		bits = bits << 6 | value;
		count += 6;
		if (count >= 8) {
			count -= 8;
			*out++ = bits >> count;
		}
	}
	return !(bits & ((1U << count) - 1));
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
