// SPDX-License-Identifier: LGPL-2.1-or-later
/* The sentence that describes a thread's last failure. */
#include <ncr/ncr.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "error.h"

#define PARAMETERS "/sys/module/ncr/parameters"

/* The cause stands in when the kernel gives no reason. */
static const struct explanation {
	int error;
	const char *cause;
	const char *advice;
} explanations[] = {
	{ EFAULT, "a pointer is bad", NULL },
	{ EPROTO, "the request is cut short", NULL },
	{ E2BIG, "the request is too large", NULL },
	{ EOPNOTSUPP, "an attribute or flag is unknown, or has no use here", NULL },
	{ ENODATA, "a required attribute is missing", NULL },
	{ EINVAL, "an attribute is malformed, or flags do not go together", NULL },
	{ ESTALE, "the handle is not open", NULL },
	{ ERANGE, "the output buffer is too small", NULL },
	{ EACCES, "the key is another user's", "root can hand a key over with 'ncrtool chown'" },
	{ EPERM, "the key's flags forbid this, or only root may do it", NULL },
	{ ESRCH, "the caller is outside the key's cgroup", "root can change that with 'ncrtool limit'" },
	{ EKEYEXPIRED, "the key's time has ended", "root can renew it with 'ncrtool limit'" },
	{ EAGAIN, "the key is being used too often", "wait, or have root run 'ncrtool limit'" },
	{ EDQUOT, "this user's limit is reached",
	  "close some keys or sessions, or raise max_keys, max_sessions or max_buffered in "
	  PARAMETERS },
	{ ENOPROTOOPT, "legacy algorithms are off",
	  "to allow them, write 1 to " PARAMETERS "/legacy" },
	{ ENOPKG, "the algorithm or key size is not supported", NULL },
	{ EMEDIUMTYPE, "the key does not suit the algorithm", NULL },
	{ EFBIG, "the key is stronger than the key that would wrap it", NULL },
	{ EMSGSIZE, "the input's length does not suit the algorithm", NULL },
	{ EDOM, "the key is inconsistent, or a number is out of range", NULL },
	{ EKEYREJECTED, "the signature is wrong", NULL },
	{ EBADMSG, "the data is damaged", NULL },
	{ EPROTONOSUPPORT, "the key is in a newer format", "upgrade NCR" },
	{ ENOKEY, "no master key is loaded", "run 'ncrtool init' as root" },
	{ EXDEV, "the key was sealed under another master key",
	  "'ncrtool restore-master' takes its backup, or its id if it was retired here" },
	{ EEXIST, "another master key is loaded", NULL },
	{ ENOMEDIUM, "the token is away", "bring it near, or see 'zia status'" },
	{ ENXIO, "there is no such token", NULL },
	{ EBUSY, "the token has a relay already", NULL },
	{ EIO, "a result failed its check, and was withheld", NULL },
	{ ENOTTY, "the ncr module does not know this call", "upgrade it" },
};

static __thread char message[ERROR_SIZE];

const char *ncr_error(void)
{
	return message;
}

static void __attribute__((format(printf, 2, 0)))
write_at(size_t offset, const char *format, va_list args)
{
	int saved = errno;

	if (vsnprintf(message + offset, sizeof(message) - offset, format, args) < 0)
		message[offset] = '\0';
	errno = saved;
}

void error_set(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	write_at(0, format, args);
	va_end(args);
}

void error_append(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	write_at(strlen(message), format, args);
	va_end(args);
}

static void append_meaning(int error)
{
	const char *text = strerrordesc_np(error) ?: "Unknown error";

	error_append("%c%s", text[0] | ('a' - 'A'), text + 1);
}

void error_set_errno(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	write_at(0, format, args);
	va_end(args);
	error_append(": ");
	append_meaning(errno);
}

void error_set_kernel(int error, const char *reason)
{
	error_set("%.*s", NCR_REASON_SIZE, reason);
	for (size_t i = 0; i < ARRAY_SIZE(explanations); i++) {
		const struct explanation *row = &explanations[i];

		if (row->error != error)
			continue;
		if (!*reason)
			error_set("%s", row->cause);
		if (row->advice)
			error_append("; %s", row->advice);
	}
	if (!*message)
		append_meaning(error);
}
