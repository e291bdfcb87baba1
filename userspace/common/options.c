// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "text.h"
#include "memory.h"
#include "options.h"
#include "report.h"

static const struct option_row *options;
static size_t option_count;
static const char *values[MAX_OPTIONS + 1];
static const char **words;
static size_t word_count;
static const char *command_name;

unsigned int option_named(const char *name)
{
	for (unsigned int i = 0; i < option_count; i++)
		if (!strcmp(options[i].name, name))
			return i;
	return MAX_OPTIONS;
}

static unsigned int find_option(const char *word)
{
	const char *name = xformat("%.*s", (int)strcspn(word, "="), word);

	if (!strcmp(word, "-h"))
		return option_named("help");
	if (word[1] == '-' && option_named(name + 2) < MAX_OPTIONS)
		return option_named(name + 2);
	if (!strncmp(word + strspn(word, "-"), "pass", strlen("pass")) &&
	    option_named("password-file") < MAX_OPTIONS)
		die(STATUS_USAGE,
		    "other users could read a password on the command line; use --password-file");
	die(STATUS_USAGE, "unknown option '%s'; see '%s --help', or put '--' before a name", name,
	    program_name);
}

/* Returns how many further words it used. */
static int parse_option(char **argv)
{
	unsigned int which = find_option(argv[0]);
	const char *name = options[which].name, *equals = strchr(argv[0], '='), *value = "";

	if (options[which].value)
		value = equals ? equals + 1 : argv[1];
	else if (equals)
		die(STATUS_USAGE, "--%s takes no value", name);
	if (options[which].value && (!value || (!equals && !strncmp(value, "--", 2))))
		die(STATUS_USAGE, "--%s needs a value: --%s %s", name, name, options[which].value);

	if (values[which] && options[which].is_list)
		value = xformat("%s,%s", values[which], value);
	else if (values[which] && strcmp(values[which], value) != 0)
		die(STATUS_USAGE, "--%s is given twice; give it once", name);
	values[which] = value;
	return options[which].value && !equals;
}

void options_parse(const struct option_row *table, size_t count, int argc, char **argv)
{
	bool options_ended = false;

	options = table;
	option_count = count;
	words = xalloc((argc + 1) * sizeof(*words));
	for (int i = 1; i < argc; i++) {
		if (options_ended || argv[i][0] != '-' || !argv[i][1])
			words[word_count++] = argv[i];
		else if (!strcmp(argv[i], "--"))
			options_ended = true;
		else
			i += parse_option(argv + i);
	}
}

void options_take_command(const char *command)
{
	size_t count = strchr(command, ' ') ? 2 : 1;

	command_name = command;
	words += count;
	word_count -= count;
}

void options_check(const char *who, uint64_t unwanted, uint64_t required)
{
	for (unsigned int i = 0; i < option_count; i++)
		if (values[i] && (unwanted >> i & 1))
			die(STATUS_USAGE, "%s takes no --%s; see '%s %s --help'", who,
			    options[i].name, program_name, command_name);
	for (unsigned int i = 0; i < option_count; i++)
		if (!values[i] && (required >> i & 1))
			die(STATUS_USAGE, "%s needs --%s %s; see '%s %s --help'", who,
			    options[i].name, options[i].value, program_name, command_name);
}

const char *options_synopsis(uint64_t wanted)
{
	const char *text = "";

	for (unsigned int i = 0; i < option_count; i++)
		if (wanted >> i & 1)
			text = xformat("%s--%s %s ", text, options[i].name, options[i].value);
	return text;
}

void options_print_help(uint64_t wanted)
{
	for (unsigned int i = 0; i < option_count; i++)
		if (wanted >> i & 1)
			printf("  --%-19s %s\n",
			       xformat("%s %s", options[i].name, options[i].value ?: ""),
			       options[i].help);
}

const char *operand(size_t index)
{
	return index < word_count ? words[index] : NULL;
}

const char *option(unsigned int which)
{
	return values[which];
}

struct bytes option_bytes(unsigned int which)
{
	const char *text = values[which];
	uint8_t *data;
	size_t len;

	if (!text)
		return bytes_of(NULL, 0);
	if (!strncmp(text, "text:", strlen("text:")))
		return bytes_of_string(text + strlen("text:"));
	if (!strncasecmp(text, "0x", 2))
		text += 2;
	data = xalloc(strlen(text) / 2);
	if (!text_from_hex(text, data, &len))
		die(STATUS_USAGE, "--%s takes pairs of hexadecimal digits; for text, write text:%s",
		    options[which].name, values[which]);
	return bytes_of(data, len);
}

bool parse_number(const char *text, uint32_t *number)
{
	unsigned long long value;
	char *end;

	value = strtoull(text, &end, 10);
	*number = value;
	return isdigit((unsigned char)*text) && !*end && value < UINT32_MAX;
}

uint32_t option_number(unsigned int which, uint32_t min, uint32_t max, uint32_t fallback)
{
	uint32_t number;

	if (!values[which])
		return fallback;
	if (!parse_number(values[which], &number) || number < min || number > max)
		die(STATUS_USAGE, "--%s takes a number from %u to %u, not '%s'",
		    options[which].name, min, max, values[which]);
	return number;
}
