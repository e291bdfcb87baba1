// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/options.h"
#include "common/report.h"
#include "settings.h"
#include "zia/shared/address.h"
#include "zia/shared/bluetooth.h"
#include "zia/shared/config.h"

static const char *settings_path(const char *folder)
{
	return xformat("%s/settings", folder);
}

bool settings_set_interfaces(struct settings *settings, const char *list)
{
	char *rest = xformat("%s", list), *name;
	size_t count = 0;

	memset(settings->interfaces, 0, sizeof(settings->interfaces));
	while ((name = strtok_r(rest, ", \t", &rest))) {
		if (count == MAX_INTERFACES || strlen(name) >= IF_NAMESIZE || strpbrk(name, "#:"))
			return false;
		memcpy(settings->interfaces[count++], name, strlen(name));
	}
	return count;
}

const char *settings_list_interfaces(const struct settings *settings)
{
	const char *list = settings->interfaces[0];

	for (size_t i = 1; i < MAX_INTERFACES && *settings->interfaces[i]; i++)
		list = xformat("%s,%s", list, settings->interfaces[i]);
	return list;
}

uint32_t adapter_number(const char *interface)
{
	uint32_t number;

	if (strncmp(interface, ADAPTER_PREFIX, strlen(ADAPTER_PREFIX)) != 0 ||
	    !parse_number(interface + strlen(ADAPTER_PREFIX), &number) || number > NO_ADAPTER)
		return NO_ADAPTER;
	return number;
}

uint32_t settings_adapter(const struct settings *settings)
{
	for_each_row(name, settings->interfaces)
		if (adapter_number(*name) != NO_ADAPTER)
			return adapter_number(*name);
	return NO_ADAPTER;
}

/* A list may have blanks after its commas. */
static const char *value_of(const struct config *line)
{
	const char *value = strstr(line->text, line->words[0]) + strlen(line->words[0]);

	return line->word_count > 2 && strchr(line->words[1], ',') ?
	       xformat("%.*s", (int)strcspn(value, "#"), value) :
	       line->word_count == 2 ? line->words[1] : "";
}

static bool settings_take(struct settings *settings, const char *name, const char *value)
{
	uint32_t port;

	if (!strcasecmp(name, "interface"))
		return settings_set_interfaces(settings, value);
	if (strcasecmp(name, "port") != 0 || !parse_number(value, &port) || port > UINT16_MAX)
		return false;
	settings->port = port;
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
		if (file.word_count && !settings_take(&settings, file.words[0], value_of(&file)))
			die(STATUS_BAD_INPUT,
			    "'%s', line %u: '%s' is neither 'interface NAME' nor 'port NUMBER'",
			    path, file.number, file.text);
	if (!*settings.interfaces[0])
		die(STATUS_BAD_INPUT, "'%s' needs a line such as 'interface wlan0'", path);
	return settings;
}

void settings_write(const char *folder, const struct settings *settings)
{
	const char *text = xformat("# The daemon reads this at start.\ninterface %s\nport %u\n",
				   settings_list_interfaces(settings), settings->port);

	file_replace(settings_path(folder), bytes_of_string(text), 0600);
}
