// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "common/memory.h"
#include "common/process.h"
#include "common/report.h"
#include "service.h"

#define SUFFIX		".service"
#define UNIT_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:-_.\\@"

static const char *unit_property(const char *said, const char *name)
{
	const char *start = xformat("\n%s=", name), *line = strstr(said, start);

	line = line ? line + strlen(start) : "";
	return xformat("%.*s", (int)strcspn(line, "\n"), line);
}

/* a-b.slice is in a.slice, and -.slice is the root. */
static const char *slice_path(const char *slice)
{
	const char *path = "";

	if (*slice == '-')
		return path;
	for (const char *dash = slice; (dash = strchr(dash, '-')); dash++)
		path = xformat("%s/%.*s.slice", path, (int)(dash - slice), slice);
	return xformat("%s/%s", path, slice);
}

static const char *ask_systemd(const char *unit)
{
	const char *const argv[] = {
		"systemctl", "show", "--property=Id,LoadState,Slice,ControlGroup", "--", unit, NULL
	};
	struct bytes output;
	const char *said;

	if (!run_filter(argv, bytes_of(NULL, 0), &output))
		die(STATUS_NOT_READY, "cannot ask systemd for %s; give --cgroup instead", unit);
	said = xformat("\n%s", xtext(output));
	if (strcmp(unit_property(said, "LoadState"), "loaded") != 0)
		die(STATUS_NOT_FOUND, "systemd has no %s; install it first, or give --cgroup", unit);
	if (*unit_property(said, "ControlGroup"))
		return unit_property(said, "ControlGroup");
	return xformat("%s/%s", slice_path(unit_property(said, "Slice")), unit_property(said, "Id"));
}

const char *service_cgroup(const char *name)
{
	const char *dot = strrchr(name, '.');
	const char *unit = dot && !strcmp(dot, SUFFIX) ? name : xformat("%s" SUFFIX, name);

	if (!*name || name[strspn(name, UNIT_LETTERS)])
		die(STATUS_USAGE, "'%s' is not the name of a service", name);
	if (!access("/run/systemd/system", F_OK))
		return ask_systemd(unit);
	if (strchr(unit, '@'))
		die(STATUS_NOT_READY, "systemd is not running, so give --cgroup for %s", unit);
	note("systemd is not running, so %s is taken to be in /system.slice", unit);
	return xformat("/system.slice/%s", unit);
}
