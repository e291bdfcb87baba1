// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <limits.h>
#include <ncr/ncr.h>
#include <openssl/err.h>
#include <stdio.h>
#include <stdlib.h>

#include "meter.h"

static int64_t now(clockid_t clock)
{
	struct timespec time;

	if (clock_gettime(clock, &time))
		err(1, "cannot read the clock");
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

void meter_on(clockid_t clock, void (*work)(int round), int warm_up, int count)
{
	int64_t start;

	for (int i = 0; i < warm_up; i++)
		work(i);
	start = now(clock);
	for (int i = 0; i < count; i++)
		work(warm_up + i);
	printf("%ld\n", (now(clock) - start) / count);
}

int meter_number(const char *text)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (end == text || *end || number < 0 || number > INT_MAX)
		errx(2, "%s is not a count", text);
	return (int)number;
}

long need_ncr(long result)
{
	if (result < 0)
		errx(1, "%s", ncr_error());
	return result;
}

int need_openssl(int success, const char *what)
{
	if (success > 0)
		return success;
	ERR_print_errors_fp(stderr);
	errx(1, "OpenSSL cannot %s", what);
}
