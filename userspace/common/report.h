/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Messages and exit codes. A command does one thing and exits, so an error ends it on the spot:
 * a function that has no way to report failure does not return from one.
 */
#ifndef COMMON_REPORT_H
#define COMMON_REPORT_H

#include <stdarg.h>
#include <stdnoreturn.h>
#include <sys/types.h>

#include "bytes.h"

/* Scripts rely on these numbers. */
enum status {
	STATUS_OK = 0,
	STATUS_NOT_AUTHENTIC = 1,
	STATUS_USAGE = 2,
	STATUS_NOT_FOUND = 3,
	STATUS_CONFLICT = 4,
	STATUS_REFUSED = 5,
	STATUS_BAD_INPUT = 6,
	STATUS_NOT_READY = 7,
	STATUS_SYSTEM = 8,
};

/* What messages begin with. */
extern const char *program_name;

/* Each prints one line on standard error, with whatever is not printable escaped. */
__printf(1, 2) void note(const char *fmt, ...);
__printf(2, 3) noreturn void die(enum status status, const char *fmt, ...);
/* Adds what errno says. */
__printf(1, 2) noreturn void die_errno(const char *fmt, ...);
/* Adds @cause, unless that is NULL. */
__printf(3, 0) noreturn void vdie(enum status status, const char *cause, const char *fmt,
				  va_list args);

/* From now on every failure exits with @status: for a program whose caller has its own codes. */
void report_fix_status(int status);

enum status status_of(int error);

#endif /* COMMON_REPORT_H */
