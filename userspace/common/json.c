// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "escape.h"
#include "json.h"

static int depth;
static bool has_members;	/* of the innermost open object or array */

static void begin_value(const char *key)
{
	if (depth)
		printf("%s\n%*s", has_members ? "," : "", 2 * depth, "");
	if (key)
		printf("\"%s\": ", key);
	has_members = true;
}

void json_open(const char *key, char bracket)
{
	begin_value(key);
	putchar(bracket);
	depth++;
	has_members = false;
}

void json_close(char bracket)
{
	depth--;
	if (has_members)
		printf("\n%*s", 2 * depth, "");
	printf("%c%s", bracket, depth ? "" : "\n");
	has_members = true;
}

void json_bytes(const char *key, struct bytes value)
{
	begin_value(key);
	printf("\"%s\"", as_json(value));
}

void json_string(const char *key, const char *value)
{
	if (value) {
		json_bytes(key, bytes_of_string(value));
		return;
	}
	begin_value(key);
	printf("null");
}

void json_number(const char *key, unsigned long value)
{
	begin_value(key);
	printf("%lu", value);
}

void json_bool(const char *key, bool value)
{
	begin_value(key);
	printf("%s", value ? "true" : "false");
}
