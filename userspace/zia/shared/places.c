// SPDX-License-Identifier: GPL-2.0-or-later
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "places.h"
#include "unlock-request.h"

static const char *places_variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

const char *domain_folder(const char *given)
{
	if (given && !*given)
		die(STATUS_USAGE, "--domain is empty; give it a folder");
	return given ?: places_variable("ZIA_DOMAIN") ?: "/var/lib/zia/domain";
}

const char *host_folder(void)
{
	return places_variable("ZIA_HOST") ?: "/etc/zia";
}

const char *run_folder(void)
{
	return places_variable("ZIA_HOST") ?: RUN_FOLDER;
}

const char *token_folder(const char *given)
{
	const char *home = places_variable("HOME");
	const struct passwd *account;

	if (given && !*given)
		die(STATUS_USAGE, "--state is empty; give it a folder");
	if (given || places_variable("ZIA_TOKEN"))
		return given ?: places_variable("ZIA_TOKEN");
	if (places_variable("XDG_STATE_HOME"))
		return xformat("%s/zia-token", places_variable("XDG_STATE_HOME"));
	if (!home && (account = getpwuid(getuid())))
		home = account->pw_dir;
	if (!home)
		die(STATUS_USAGE, "you have no home directory; name a folder in $ZIA_TOKEN");
	return xformat("%s/.local/state/zia-token", home);
}
