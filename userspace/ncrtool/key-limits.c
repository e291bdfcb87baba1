// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <time.h>

#include "common/clock.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "key-limits.h"
#include "service.h"

#define CGROUP_MOUNT	"/sys/fs/cgroup"
#define MAX_PERIOD	(366 * DAY)

static bool is_none(enum option which)
{
	return !strcasecmp(option(which), "none");
}

/* As /proc/PID/cgroup shows it, or as a directory. */
static const char *parse_cgroup(const char *text)
{
	const char *path = "";
	char *rest, *name;

	if (!strncmp(text, "0::", strlen("0::")))
		text += strlen("0::");
	else if (!strncmp(text, CGROUP_MOUNT "/", strlen(CGROUP_MOUNT "/")))
		text += strlen(CGROUP_MOUNT);
	rest = xformat("%s", text);
	while ((name = strtok_r(rest, "/", &rest)))
		path = xformat("%s/%s", path, name);
	if (!*path)
		die(STATUS_USAGE, "every process is in that cgroup; name one, as /web, or none");
	return path;
}

static void set_cgroup(struct ncr_params *params)
{
	enum option which = option(OPT_SERVICE) ? OPT_SERVICE : OPT_CGROUP;
	const char *path = "";

	if (!option(which))
		return;
	if (which == OPT_SERVICE)
		options_check("--service", OPT(CGROUP), 0);
	if (!is_none(which))
		path = (which == OPT_SERVICE ? service_cgroup : parse_cgroup)(option(which));
	if (strlen(path) > NCR_MAX_CGROUP)
		die(STATUS_USAGE, "a cgroup's path has at most %d bytes", NCR_MAX_CGROUP);
	ncr_params_set(params, NCR_ATTR_CGROUP, path, strlen(path));
}

static void parse_rate(struct ncr_key_limits *limits)
{
	char *period = xformat("%s", option(OPT_RATE)), *count = strsep(&period, "/");

	if (!period || !parse_number(count, &limits->rate) || !limits->rate ||
	    limits->rate > NCR_MAX_RATE)
		die(STATUS_USAGE, "'%s' is no rate; write 100/s, 5/day, 1000/15m or none",
		    option(OPT_RATE));
	limits->period = duration_parse(isdigit((uint8_t)*period) ? period : xformat("1%s", period),
					MAX_PERIOD);
}

/* Its last second in UTC, so that it means the same to all. */
static uint64_t parse_last_day(void)
{
	uint64_t end = day_end(option(OPT_LAST_DAY));

	if (!end)
		die(STATUS_USAGE, "'%s' is no day; write 2031-12-31 or none", option(OPT_LAST_DAY));
	if (end <= (uint64_t)time(NULL))
		die(STATUS_USAGE, "%s is over; to stop a key now, delete it", option(OPT_LAST_DAY));
	return end - 1;
}

struct ncr_key_limits limits_of(const struct ncr_params *info)
{
	struct bytes stored = info ? attribute(info, NCR_ATTR_LIMITS) : bytes_of(NULL, 0);
	struct ncr_key_limits limits = { 0 };

	if (stored.len == sizeof(limits))
		memcpy(&limits, stored.data, sizeof(limits));
	return limits;
}

void limits_set(struct ncr_params *params, const struct ncr_params *old)
{
	struct ncr_key_limits limits = limits_of(old);

	set_cgroup(params);
	if (option(OPT_RATE) && is_none(OPT_RATE))
		limits = (struct ncr_key_limits){ .last_second = limits.last_second };
	else if (option(OPT_RATE))
		parse_rate(&limits);
	if (option(OPT_LAST_DAY))
		limits.last_second = is_none(OPT_LAST_DAY) ? 0 : parse_last_day();
	if (option(OPT_RATE) || option(OPT_LAST_DAY))
		ncr_params_set(params, NCR_ATTR_LIMITS, &limits, sizeof(limits));
}

const char *limits_text(const struct ncr_params *info)
{
	struct bytes cgroup = attribute(info, NCR_ATTR_CGROUP);
	struct ncr_key_limits limits = limits_of(info);
	const char *text = "";

	if (cgroup.len)
		text = xformat(", in %s", as_text(cgroup));
	if (limits.rate)
		text = xformat("%s, %u in %s", text, limits.rate, duration_text(limits.period));
	if (limits.last_second)
		text = xformat("%s, until %s", text, date_text(limits.last_second));
	return *text ? text + strlen(", ") : NULL;
}

void limits_json(const struct ncr_params *info)
{
	struct bytes cgroup = attribute(info, NCR_ATTR_CGROUP);
	struct ncr_key_limits limits = limits_of(info);

	if (cgroup.len)
		json_bytes("cgroup", cgroup);
	if (limits.rate) {
		json_number("rate", limits.rate);
		json_number("rate_seconds", limits.period);
	}
	if (limits.last_second)
		json_number("last_second", limits.last_second);
}
