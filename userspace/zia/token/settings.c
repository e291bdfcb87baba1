// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/options.h"
#include "common/report.h"
#include "settings.h"
#include "zia/shared/address.h"
#include "zia/shared/config.h"

static const char *settings_path(const char *folder)
{
	return xformat("%s/settings", folder);
}

static bool settings_take(struct settings *settings, const char *name, const char *value)
{
	uint32_t port;

	if (!strcasecmp(name, "interface") && strlen(value) < IF_NAMESIZE)
		memcpy(settings->interface, value, strlen(value) + 1);
	else if (!strcasecmp(name, "port") && parse_number(value, &port) && port <= UINT16_MAX)
		settings->port = port;
	else
		return false;
	return true;
}

struct settings settings_read(const char *folder)
{
	struct settings settings = { .port = TOKEN_PORT };
	const char *path = settings_path(folder);
	struct config file;

	errno = -config_open(&file, path);
	if (errno)
		die_errno("cannot read '%s'", path);
	while (config_next(&file))
		if (file.word_count &&
		    (file.word_count != 2 ||
		     !settings_take(&settings, file.words[0], file.words[1])))
			die(STATUS_BAD_INPUT,
			    "'%s', line %u: '%s' is neither 'interface NAME' nor 'port NUMBER'",
			    path, file.number, file.text);
	if (!*settings.interface)
		die(STATUS_BAD_INPUT, "'%s' needs a line such as 'interface wlan0'", path);
	return settings;
}

void settings_write(const char *folder, const struct settings *settings)
{
	const char *text = xformat("# The daemon reads this at start.\ninterface %s\nport %u\n",
				   settings->interface, settings->port);

	file_replace(settings_path(folder), bytes_of_string(text), 0600);
}
