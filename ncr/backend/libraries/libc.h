/* SPDX-License-Identifier: GPL-2.0-only */
/* Stands in for the C library's headers, which mldsa-native and mlkem-native include. */
#ifndef _NCR_LIBC_H
#define _NCR_LIBC_H

#include <linux/limits.h>
#include <linux/string.h>
#include <linux/types.h>

#define INT16_MIN	S16_MIN
#define INT16_MAX	S16_MAX
#define INT32_MIN	S32_MIN
#define INT32_MAX	S32_MAX
#define INT64_MAX	S64_MAX
#define UINT16_MAX	U16_MAX
#define UINT32_MAX	U32_MAX

#endif /* _NCR_LIBC_H */
