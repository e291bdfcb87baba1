/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_BASE64_H
#define _ZIA_BASE64_H

#include <linux/math.h>
#include <linux/types.h>

#define ZIA_BASE64_CHARS(bytes)	DIV_ROUND_UP((bytes) * 4, 3)
#define ZIA_BASE64_BYTES(chars)	((chars) * 3 / 4)

size_t zia_base64_encode(char *text, const void *data, size_t len);
ssize_t zia_base64_decode(void *data, size_t room, const char *text, size_t len);

#endif /* _ZIA_BASE64_H */
