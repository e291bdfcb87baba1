// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/file.h"
#include "common/options.h"
#include "common/report.h"
#include "lines.h"
#include "netauth/config.h"
#include "netauth/name.h"

bool lines_take_number(struct words *words, const char *what, uint32_t *number)
{
	uint32_t value;

	if (!words->word || !parse_number(words->word, &value))
		return words_expected(words, what);
	*number = value;
	return words_take(words, what);
}

bool lines_take_key(struct words *words, struct key *key)
{
	if (!words->word || !key_parse(words->word, key))
		return words_expected(words, "a key of 32 bytes in base64");
	return words_take(words, "a key");
}

static bool take_addresses(struct words *words, struct prefixes *addresses)
{
	do {
		if (!words->word || !prefixes_parse(words->word, addresses))
			return words_expected(words, "an address");
		words_take(words, "an address");
	} while (words_accept(words, ","));
	return true;
}

static bool at_end(struct words *words)
{
	return words->word ? words_expected(words, "the end of the line") : !words->line_failed;
}

static bool take_expiry(struct words *words, uint64_t *expires)
{
	if (!words_accept(words, "until"))
		return true;
	*expires = words->word ? day_end(words->word) : 0;
	if (!*expires)
		return words_expected(words, "a day, such as 2031-12-31");
	return words_take(words, "a day");
}

static bool take_host(struct words *words, struct host *host)
{
	if (!lines_take_key(words, &host->key) || !take_addresses(words, &host->addresses))
		return false;
	if (words->word && strchr(words->word, ':'))
		host->endpoint = words_take(words, "an endpoint");
	return true;
}

static const char *parse_user(struct enrolled *enrolled, struct words *words, struct user *user)
{
	user->name = words_take(words, "a name");
	if (user->name && words_accept(words, "-"))
		user->uid = NO_UID;
	else if (!user->name || !lines_take_number(words, "a uid", &user->uid))
		return NULL;
	if (!lines_take_key(words, &user->key))
		return NULL;
	user->weak = words_accept(words, "weak");
	if (!take_expiry(words, &user->expires) || !at_end(words))
		return NULL;
	return enrolled_add_user(enrolled, *user);
}

static const char *parse_host(struct enrolled *enrolled, struct words *words, const char *name)
{
	struct host host = { .name = name };

	if (!name || !take_host(words, &host) || !take_expiry(words, &host.expires))
		return NULL;
	return at_end(words) ? enrolled_add_host(enrolled, host) : NULL;
}

/* It counts whatever follows the key. */
static const char *parse_revoked_host(struct enrolled *enrolled, struct words *words)
{
	struct host host = { .name = words_take(words, "a name") };

	if (!host.name || !lines_take_key(words, &host.key))
		return NULL;
	if (!name_is_valid(host.name, MAX_NAME))
		host.name = "unnamed";
	enrolled_add_revoked_host(enrolled, host);
	return NULL;
}

static const char *parse_barred(struct enrolled *enrolled, struct words *words)
{
	const char *name = words_take(words, "a name");

	if (name && !name_can_be_quoted(name))
		return "the name has a quotation mark";
	if (name)
		enrolled_bar(enrolled, name);
	return NULL;
}

static const char *parse_tunnel(struct enrolled *enrolled, struct words *words)
{
	const char *interface = words_take(words, "an interface");
	struct prefixes addresses = { 0 };
	uint32_t port = 0;

	if (interface && !name_is_valid(interface, INTERFACE_MAX_NAME))
		return "that is not an interface's name";
	if (lines_take_number(words, "a port", &port) &&
	    take_addresses(words, &addresses) && at_end(words)) {
		enrolled->interface = interface;
		enrolled->port = port;
		enrolled->addresses = addresses;
	}
	return NULL;
}

static const char *parse_authority(struct enrolled *enrolled, struct words *words)
{
	struct authority *authority = xalloc(sizeof(*authority));

	authority->host.name = AUTHORITY_NAME;
	authority->is_here = words_accept(words, "here");
	if (!lines_take_key(words, &authority->key) ||
	    (words->word && !take_host(words, &authority->host)) || !at_end(words))
		return NULL;
	if (authority->host.endpoint && !endpoint_is_valid(authority->host.endpoint))
		return "an endpoint is HOST:PORT";
	enrolled->authority = authority;
	return NULL;
}

/* Notes in @line whom it is about, in case it fails. */
static const char *parse_line(struct enrolled *enrolled, struct words *words, struct bad_line *line)
{
	line->user.revoked = words_accept(words, "revoked");
	if (line->user.revoked || words_accept(words, "user"))
		return parse_user(enrolled, words, &line->user);
	if (words_accept(words, "host")) {
		line->host = words_take(words, "a name");
		return parse_host(enrolled, words, line->host);
	}
	if (!enrolled->interface && words_accept(words, "tunnel"))
		return parse_tunnel(enrolled, words);
	if (words_accept(words, "revoked-host"))
		return parse_revoked_host(enrolled, words);
	if (words_accept(words, "barred"))
		return parse_barred(enrolled, words);
	if (!enrolled->authority && words_accept(words, "authority"))
		return parse_authority(enrolled, words);
	words_expected(words, "user, revoked, host, revoked-host, one authority or one tunnel");
	return NULL;
}

struct enrolled *lines_parse(struct words *words)
{
	struct enrolled *enrolled = xalloc(sizeof(*enrolled));

	enrolled->path = words->path;
	while (words_next_line(words)) {
		struct bad_line line = { 0 };
		const char *refusal = parse_line(enrolled, words, &line);

		if (refusal)
			words_fail(words, "%s", refusal);
		if (!words->line_failed)
			continue;
		line.text = xformat("%.*s", (int)(words->end - words->start), words->start);
		list_add(enrolled->bad_lines, line);
	}
	/* A revocation counts whatever follows the key, and even if another line has that key. */
	for_each(bad, enrolled->bad_lines) {
		struct user *other = enrolled_user(enrolled, &bad->user.key);

		if (other)
			other->revoked |= bad->user.revoked;
	}
	return enrolled;
}

static const char *quoted(const char *name)
{
	return name_is_valid(name, SIZE_MAX) ? name : xformat("\"%s\"", name);
}

static void print_host(FILE *out, const struct host *host)
{
	fprintf(out, " %s %s", key_text(&host->key), prefixes_text(host->addresses));
	if (host->endpoint)
		fprintf(out, " %s", host->endpoint);
}

static void end_line(FILE *out, uint64_t expires)
{
	if (expires)
		fprintf(out, " until %s", day_text(expires));
	fputc('\n', out);
}

void lines_print(FILE *out, const struct enrolled *enrolled)
{
	for_each(host, enrolled->hosts) {
		fprintf(out, "host %s", host->name);
		print_host(out, host);
		end_line(out, host->expires);
	}
	for_each(host, enrolled->revoked_hosts)
		fprintf(out, "revoked-host %s %s\n", host->name, key_text(&host->key));
	for_each(user, enrolled->users) {
		fprintf(out, "%s %s %s %s%s", user->revoked ? "revoked" : "user",
			quoted(user->name), user->uid == NO_UID ? "-" : xformat("%u", user->uid),
			key_text(&user->key), user->weak ? " weak" : "");
		end_line(out, user->expires);
	}
	for_each(name, enrolled->barred)
		fprintf(out, "barred %s\n", quoted(*name));
}

struct enrolled *enrolled_from_file(const char *path, bool lenient)
{
	struct enrolled *enrolled;
	struct words words;

	words_start(&words, path, words_read_file(path), lenient);
	enrolled = lines_parse(&words);
	if (words.errors && !lenient)
		die(STATUS_BAD_INPUT, "mend or delete those lines of %s; nothing has changed",
		    path);
	return enrolled;
}

struct enrolled *enrolled_read(bool lenient)
{
	const char *path = config_file(ENROLLED_FILE);
	struct enrolled *empty;

	if (!access(path, F_OK) || errno != ENOENT)
		return enrolled_from_file(path, lenient);
	empty = xalloc(sizeof(*empty));
	empty->path = path;
	return empty;
}

void enrolled_write(const struct enrolled *enrolled)
{
	const struct authority *authority = enrolled->authority;
	struct printed text;
	FILE *out = print_begin(&text);

	fprintf(out, "# Written by 'netauth enroll', 'netauth revoke' and 'netauth tunnel'.\n"
		"version 1\n");
	if (enrolled->interface)
		fprintf(out, "tunnel %s %u %s\n", enrolled->interface, enrolled->port,
			prefixes_text(enrolled->addresses));
	if (authority) {
		fprintf(out, "authority %s%s", authority->is_here ? "here " : "",
			key_text(&authority->key));
		if (authority->host.addresses.count)
			print_host(out, &authority->host);
		end_line(out, 0);
	}
	lines_print(out, enrolled);
	for_each(bad, enrolled->bad_lines)
		if (bad->text)
			fprintf(out, "%s\n", bad->text);
	config_make_dir();
	file_replace(enrolled->path, bytes_of_string(print_end(&text)), 0644);
}
