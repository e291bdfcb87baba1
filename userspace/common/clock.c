// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "clock.h"
#include "memory.h"
#include "options.h"
#include "report.h"

#define DATE_SIZE 64

static const struct unit {
	const char *plural;
	uint32_t seconds;
} units[] = {
	{ "days", DAY }, { "hours", HOUR }, { "minutes", MINUTE }, { "seconds", 1 },
};

uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

int ms_until(uint64_t deadline)
{
	uint64_t now = now_ms();

	return deadline > now ? MIN(deadline - now, INT_MAX) : 0;
}

const char *date_text(uint64_t seconds)
{
	char *text = xalloc(DATE_SIZE);
	time_t when = seconds;
	struct tm local;

	if (!localtime_r(&when, &local) || !strftime(text, DATE_SIZE, "%F %R", &local))
		return "the far future";
	return text;
}

uint64_t day_end(const char *text)
{
	struct tm day = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d", &day);
	int typed = day.tm_mday;
	time_t start = rest && !*rest ? timegm(&day) : -1;

	/* timegm() turns 30 February into a day of March. */
	return start < 0 || day.tm_mday != typed ? 0 : start + DAY;
}

const char *day_text(uint64_t end)
{
	char *text = xalloc(DATE_SIZE);
	time_t last = end - 1;
	struct tm day;

	if (gmtime_r(&last, &day))
		strftime(text, DATE_SIZE, "%F", &day);
	return text;
}

const char *duration_text(uint64_t seconds)
{
	const struct unit *unit = units;
	unsigned long long count;

	while (unit->seconds > 1 && seconds < 2ULL * unit->seconds)
		unit++;
	count = howmany(seconds, unit->seconds);
	return xformat("%llu %.*s", count, (int)strlen(unit->plural) - (count == 1), unit->plural);
}

uint32_t duration_parse(const char *text, uint32_t max)
{
	char *rest;
	unsigned long count = strtoul(text, &rest, 10);

	rest += *rest == ' ';
	for_each_row(unit, units)
		if (isdigit((unsigned char)*text) && *rest && count &&
		    count <= max / unit->seconds && !strncasecmp(rest, unit->plural, strlen(rest)))
			return count * unit->seconds;
	die(STATUS_USAGE, "'%s' is not a time from 1 second to %s; write 90s, 15m, 12h or 30d",
	    text, duration_text(max));
}

uint32_t option_duration(unsigned int which, uint32_t max, uint32_t fallback)
{
	return option(which) ? duration_parse(option(which), max) : fallback;
}
