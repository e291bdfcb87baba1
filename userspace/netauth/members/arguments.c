// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>
#include <strings.h>

#include "arguments.h"
#include "common/clock.h"
#include "common/escape.h"
#include "common/report.h"
#include "common/text.h"
#include "lines.h"
#include "netauth/name.h"
#include "netauth/options.h"

#define SSH_KEY_TYPE "ssh-ed25519 "

bool key_parse_ssh(const char *text, struct key *key)
{
	const struct bytes start = { (const uint8_t *)SSH_KEY_START, sizeof(SSH_KEY_START) - 1 };
	uint8_t *data = xalloc(strlen(text));
	size_t len;

	text += strspn(text, " \t\r\n");
	if (strncmp(text, SSH_KEY_TYPE, strlen(SSH_KEY_TYPE)) != 0)
		return false;
	text += strlen(SSH_KEY_TYPE);
	text += strspn(text, " \t");
	if (!text_from_base64(xformat("%.*s", (int)strcspn(text, " \t\r\n"), text), data, &len) ||
	    len != start.len + sizeof(*key) || !bytes_start_with(bytes_of(data, len), start))
		return false;
	memcpy(key, data + start.len, sizeof(*key));
	return true;
}

struct key key_option(void)
{
	const char *text = option(OPT_KEY);
	struct key key;

	if (key_parse(text, &key) || key_parse_ssh(text, &key))
		return key;
	if (strstr(text, " AAAA"))
		die(STATUS_BAD_INPUT,
		    "of SSH's keys, only a whole one of type ssh-ed25519 will do");
	die(STATUS_BAD_INPUT, "'%s' is not a key; copy all 44 characters that the other host "
	    "printed", text);
}

struct user user_option(void)
{
	struct user user = { .key = key_option() };

	if (!crypto_core_ed25519_is_valid_point(user.key.bytes))
		die(STATUS_BAD_INPUT, "'%s' is not a user's key; for a host's, add --host",
		    option(OPT_KEY));
	user.weak = option(OPT_WEAK) || key_parse_ssh(option(OPT_KEY), &user.key);
	return user;
}

struct host host_option(void)
{
	struct host host = { .name = operand(0), .endpoint = option(OPT_ENDPOINT) };

	options_check("enroll --host", OPT(TOKEN) | OPT(FORCE) | OPT(WEAK) | OPT(IDENTITY) |
		      OPT(PIN_FILE), OPT(KEY) | OPT(ADDRESS));
	if (!host.name)
		die(STATUS_USAGE, "NAME is missing; write 'netauth enroll --host NAME'");
	host.key = key_option();
	if (!prefixes_parse(option(OPT_ADDRESS), &host.addresses))
		die(STATUS_USAGE, "'%s' is not an address, such as 10.77.0.2", option(OPT_ADDRESS));
	return host;
}

uint64_t expiry_option(uint64_t before)
{
	const char *text = option(OPT_UNTIL);
	uint64_t end;

	if (!text || !strcasecmp(text, "none"))
		return text ? 0 : before;
	end = day_end(text);
	if (!end)
		die(STATUS_USAGE, "'%s' is no day; write 2031-12-31 or none", text);
	if (has_expired(end))
		die(STATUS_USAGE, "%s is over; to stop someone now, use 'netauth revoke'", text);
	return end;
}

const char *invitation_text(const struct authority *authority)
{
	const struct host *host = &authority->host;

	if (!host->addresses.count)
		return key_text(&authority->key);
	return xformat("%s,%s,%s%s%s", key_text(&authority->key), key_text(&host->key),
		       prefix_text(host->addresses.at[0]), host->endpoint ? "," : "",
		       host->endpoint ?: "");
}

void invitation_print(const struct authority *authority)
{
	printf("netauth join %s\n", for_shell(invitation_text(authority)));
}

static bool invitation_parse(char *rest, struct authority *authority)
{
	struct host *host = &authority->host;

	host->name = AUTHORITY_NAME;
	if (!key_parse(strsep(&rest, ","), &authority->key) ||
	    !crypto_core_ed25519_is_valid_point(authority->key.bytes))
		return false;
	if (!rest)
		return true;
	if (!key_parse(strsep(&rest, ","), &host->key) || !rest ||
	    !prefixes_parse(strsep(&rest, ","), &host->addresses))
		return false;
	host->endpoint = rest;
	return host->addresses.count == 1 && host->addresses.at->len == 128 &&
	       (!rest || endpoint_is_valid(rest));
}

void invitation_accept(struct enrolled *enrolled)
{
	struct authority *authority = xalloc(sizeof(*authority));
	const struct authority *former = enrolled->authority;

	if (!invitation_parse(xformat("%s", operand(0)), authority))
		die(STATUS_BAD_INPUT, "'%s' is not an invitation; copy the whole word that "
		    "'netauth roster invite' prints", operand(0));
	if (former && former->is_here && !option(OPT_FORCE))
		die(STATUS_CONFLICT, "this host is an authority; to give that up, add --force");
	if (former && !key_equal(&former->key, &authority->key) && !option(OPT_FORCE))
		die(STATUS_CONFLICT,
		    "this host follows another authority; to leave it, add --force");
	enrolled->authority = authority;
}

const char *for_shell(const char *word)
{
	const char *quoted = "", *at = word;

	while (isalnum((unsigned char)*at) || (*at && strchr("._-+/=,:", *at)))
		at++;
	if (*word && !*at)
		return word;
	for (word = as_text(bytes_of_string(word)); *word; word++)
		quoted = xformat("%s%c%s", quoted, *word, *word == '\'' ? "\\''" : "");
	return xformat("'%s'", quoted);
}
