// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "escape.h"
#include "output.h"
#include "progress.h"
#include "report.h"

#define MAX_MESSAGE 8192

const char *program_name;
static int fixed_status;

static const struct {
	int error;
	enum status status;
} statuses[] = {
	{ EINVAL, STATUS_USAGE },
	{ ENOENT, STATUS_NOT_FOUND },
	{ EEXIST, STATUS_CONFLICT },
	{ ESTALE, STATUS_CONFLICT },
	{ EACCES, STATUS_REFUSED },
	{ EPERM, STATUS_REFUSED },
	{ ESRCH, STATUS_REFUSED },
	{ EAGAIN, STATUS_REFUSED },
	{ EFBIG, STATUS_REFUSED },
	{ ENOPROTOOPT, STATUS_REFUSED },
	{ EOPNOTSUPP, STATUS_REFUSED },
	{ E2BIG, STATUS_BAD_INPUT },
	{ EBADMSG, STATUS_BAD_INPUT },
	{ EDOM, STATUS_BAD_INPUT },
	{ EISDIR, STATUS_BAD_INPUT },
	{ EMSGSIZE, STATUS_BAD_INPUT },
	{ EPROTONOSUPPORT, STATUS_BAD_INPUT },
	{ ENXIO, STATUS_NOT_READY },
	{ EXDEV, STATUS_NOT_READY },
#ifdef __linux__
	{ EKEYREJECTED, STATUS_NOT_AUTHENTIC },
	{ ENODATA, STATUS_USAGE },
	{ EKEYEXPIRED, STATUS_REFUSED },
	{ EMEDIUMTYPE, STATUS_REFUSED },
	{ ENOPKG, STATUS_BAD_INPUT },
	{ ENOMEDIUM, STATUS_NOT_READY },
	{ ENOKEY, STATUS_NOT_READY },
#endif
};

enum status status_of(int error)
{
	for_each_row(row, statuses)
		if (row->error == error)
			return row->status;
	return STATUS_SYSTEM;
}

/* Allocates nothing, so that it can report a lack of memory. */
__printf(2, 0) static void report(const char *cause, const char *fmt, va_list args)
{
	static char message[MAX_MESSAGE], safe[ESCAPED_SIZE(MAX_MESSAGE)];
	size_t len;

	flockfile(stderr);
	vsnprintf(message, sizeof(message), fmt, args);
	len = strlen(message);
	if (cause)
		snprintf(message + len, sizeof(message) - len, ": %s", cause);
	escape_text(safe, bytes_of_string(message));
	progress_clear();
	fprintf(stderr, "%s: %s\n", program_name, safe);
	funlockfile(stderr);
}

void vdie(enum status status, const char *cause, const char *fmt, va_list args)
{
	output_retract();
	report(cause, fmt, args);
	exit(fixed_status ?: (int)status);
}

void report_fix_status(int status)
{
	fixed_status = status;
}

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(NULL, fmt, args);
	va_end(args);
}

void die(enum status status, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vdie(status, NULL, fmt, args);
}

void die_errno(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vdie(errno == EFBIG ? STATUS_SYSTEM : status_of(errno), strerror(errno), fmt, args);
}
