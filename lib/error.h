/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIB_ERROR_H
#define LIB_ERROR_H

#include <errno.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define ERROR_SIZE 1024

void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Sets the message, followed by a colon and the meaning of errno, which it keeps. */
void error_set_errno(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Adds to the message. */
void error_append(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Sets the message for a failed ioctl. @reason is the kernel's, and may be empty. */
void error_set_kernel(int error, const char *reason);

static inline int negative_errno(void)
{
	int error = -errno;

	return error < 0 ? error : -EIO;
}

/* Each of these sets the message, and is the negative errno. */
#define fail(error, ...)	(error_set(__VA_ARGS__), -(error))
#define fail_errno(...)		(error_set_errno(__VA_ARGS__), negative_errno())
#define fail_memory()		fail(ENOMEM, "out of memory")

#endif /* LIB_ERROR_H */
