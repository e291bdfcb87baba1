/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_BASE64_H
#define _ZIA_BASE64_H

#include <linux/math.h>
#include <linux/types.h>
#include <zia/format.h>

#define ZIA_BASE64_HEAD_BYTES	(ZIA_BASE64_HEAD / 4 * 3)

/* Characters, without the slash. */
#define ZIA_BASE64_UNBROKEN(bytes)	DIV_ROUND_UP((bytes) * 4, 3)

static inline size_t zia_base64_chars(size_t bytes)
{
	return ZIA_BASE64_UNBROKEN(bytes) + (bytes > ZIA_BASE64_HEAD_BYTES);
}

static inline size_t zia_base64_bytes(size_t chars)
{
	return (chars - (chars > ZIA_BASE64_HEAD)) * 3 / 4;
}

void zia_base64_encode(char *text, const void *data, size_t len);
ssize_t zia_base64_decode(void *data, size_t room, const char *text, size_t len);

#endif /* _ZIA_BASE64_H */
