/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Messages and exit codes. ncrtool does one thing and exits, so an error ends it on the spot:
 * a function that has no way to report failure does not return from one.
 */
#ifndef NCRTOOL_REPORT_H
#define NCRTOOL_REPORT_H

#include <stdnoreturn.h>
#include <sys/types.h>

#include "keyfile/bytes.h"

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

/* Each prints one line on standard error, with whatever is not printable escaped. */
__printf(1, 2) void note(const char *fmt, ...);
__printf(2, 3) noreturn void die(enum status status, const char *fmt, ...);
/* Adds what errno says. */
__printf(1, 2) noreturn void die_errno(const char *fmt, ...);
/* Returns @result of a libncr call unless it is an error: then dies, adding ncr_error(). */
__printf(2, 3) ssize_t must(ssize_t result, const char *fmt, ...);

enum status status_of(int error);

#endif /* NCRTOOL_REPORT_H */
