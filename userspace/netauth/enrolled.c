// SPDX-License-Identifier: GPL-2.0-or-later
#include <search.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/file.h"
#include "common/options.h"
#include "common/report.h"
#include "common/text.h"
#include "enrolled.h"
#include "module.h"
#include "name.h"
#include "words.h"

struct place {
	struct key key;
	size_t index;
};

bool key_parse(const char *text, struct key *key)
{
	uint8_t *data = xalloc(strlen(text));
	size_t len;

	if (!text_from_base64(text, data, &len) || len != sizeof(*key))
		return false;
	memcpy(key, data, len);
	return !sodium_is_zero(data, len);
}

const char *key_text(const struct key *key)
{
	return as_base64(bytes_of(key, sizeof(*key)));
}

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct key));
}

struct user *enrolled_user(const struct enrolled *enrolled, const struct key *key)
{
	struct place **place = tfind(key, &enrolled->by_key, compare_keys);

	return place ? &enrolled->users.at[(*place)->index] : NULL;
}

const char *enrolled_add_user(struct enrolled *enrolled, struct user user)
{
	const struct user *other = enrolled_user(enrolled, &user.key);
	struct place *place = xalloc(sizeof(*place));

	if (other)
		return xformat("the key is %s's already", other->name);
	if (strpbrk(user.name, "\"\r\n"))
		return "the name has a quotation mark or a line break";
	if (enrolled->users.count == ENROLLED_MAX_USERS)
		return xformat("at most %d users' keys may be enrolled, revoked ones included",
			       ENROLLED_MAX_USERS);
	*place = (struct place){ user.key, enrolled->users.count };
	allocated(tsearch(place, &enrolled->by_key, compare_keys));
	list_add(enrolled->users, user);
	return NULL;
}

bool endpoint_is_valid(const char *endpoint)
{
	const char *colon = strrchr(endpoint, ':');
	uint32_t port;

	for (const char *at = endpoint; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr(".-_:[]%", *at))
			return false;
	return colon && colon > endpoint && parse_number(colon + 1, &port) && port &&
	       port <= UINT16_MAX;
}

static const struct prefix *find_overlap(struct prefixes these, const struct prefix *prefix)
{
	for_each(other, these)
		if (other != prefix &&
		    (prefix_contains(*other, *prefix) || prefix_contains(*prefix, *other)))
			return other;
	return NULL;
}

const char *enrolled_add_host(struct enrolled *enrolled, struct host host)
{
	if (!name_is_valid(host.name, MAX_NAME))
		return "a host's name has " NAME_RULE;
	if (host.endpoint && !endpoint_is_valid(host.endpoint))
		return "an endpoint is HOST:PORT, such as mail.example.org:51820";
	for_each(prefix, host.addresses) {
		struct prefix network = prefix_network(*prefix);

		if (!prefix->len || memcmp(&network, prefix, sizeof(network)) != 0)
			return xformat("%s is neither one address nor a network; leave out the "
				       "length", prefix_text(*prefix));
		if (find_overlap(host.addresses, prefix))
			return xformat("%s is given twice", prefix_text(*prefix));
	}
	for_each(other, enrolled->hosts) {
		if (!strcasecmp(other->name, host.name))
			return "a host has that name; revoke it first";
		if (key_equal(&other->key, &host.key))
			return xformat("the key is %s's already", other->name);
		for_each(prefix, host.addresses)
			if (find_overlap(other->addresses, prefix))
				return xformat("%s is %s's already", prefix_text(*prefix),
					       other->name);
	}
	list_add(enrolled->hosts, host);
	return NULL;
}

/* So that mending a bad line cannot bring back what was revoked. */
static bool disarm_bad_lines(struct enrolled *enrolled, bool of_host, const char *name,
			     const struct key *key)
{
	bool found = false;

	for_each(bad, enrolled->bad_lines) {
		const char *owner = of_host ? bad->host : bad->user.name;

		if (!bad->text || bad->user.revoked)
			continue;
		if (key ? !strstr(bad->text, key_text(key)) :
			  !owner || (of_host ? strcasecmp : strcmp)(owner, name) != 0)
			continue;
		bad->user.revoked = !of_host && owner;
		bad->text = !bad->user.revoked ? NULL :
			    xformat("revoked%s", strcasestr(bad->text, "user") + strlen("user"));
		found = true;
	}
	return found;
}

bool enrolled_revoke_user(struct enrolled *enrolled, const char *name, const struct key *key)
{
	bool found = disarm_bad_lines(enrolled, false, name, key);

	for_each(user, enrolled->users) {
		if (!strcmp(user->name, name) && (!key || key_equal(&user->key, key))) {
			user->revoked = true;
			found = true;
		}
	}
	return found;
}

bool enrolled_take_host(struct enrolled *enrolled, const char *name, const struct key *key,
			struct host *taken)
{
	bool found = disarm_bad_lines(enrolled, true, name, key);

	for_each(host, enrolled->hosts) {
		if (strcasecmp(host->name, name) != 0 || (key && !key_equal(&host->key, key)))
			continue;
		*taken = *host;
		*host = enrolled->hosts.at[--enrolled->hosts.count];
		disarm_bad_lines(enrolled, true, name, &taken->key);
		return true;
	}
	return found;
}

static bool take_number(struct words *words, const char *what, uint32_t *number)
{
	uint32_t value;

	if (!words->word || !parse_number(words->word, &value))
		return words_expected(words, what);
	*number = value;
	return words_take(words, what);
}

static bool take_key(struct words *words, struct key *key)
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

static const char *parse_user(struct enrolled *enrolled, struct words *words, struct user *user)
{
	user->name = words_take(words, "a name");
	if (!user->name || !take_number(words, "a uid", &user->uid) || !take_key(words, &user->key))
		return NULL;
	return at_end(words) ? enrolled_add_user(enrolled, *user) : NULL;
}

static const char *parse_host(struct enrolled *enrolled, struct words *words, const char *name)
{
	struct host host = { .name = name };

	if (!name || !take_key(words, &host.key) || !take_addresses(words, &host.addresses))
		return NULL;
	host.endpoint = words->word ? words_take(words, "an endpoint") : NULL;
	return at_end(words) ? enrolled_add_host(enrolled, host) : NULL;
}

static const char *parse_tunnel(struct enrolled *enrolled, struct words *words)
{
	const char *interface = words_take(words, "an interface");
	struct prefixes addresses = { 0 };
	uint32_t port = 0;

	if (interface && !name_is_valid(interface, INTERFACE_MAX_NAME))
		return "that is not an interface's name";
	if (take_number(words, "a port", &port) && take_addresses(words, &addresses) &&
	    at_end(words)) {
		enrolled->interface = interface;
		enrolled->port = port;
		enrolled->addresses = addresses;
	}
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
	words_expected(words, "user, revoked, host or one tunnel");
	return NULL;
}

struct enrolled *enrolled_read(bool lenient)
{
	struct enrolled *enrolled = xalloc(sizeof(*enrolled));
	struct words words;

	enrolled->path = config_file(ENROLLED_FILE);
	if (access(enrolled->path, F_OK) && errno == ENOENT)
		return enrolled;
	words_start(&words, enrolled->path, words_read_file(enrolled->path), lenient);
	while (words_next_line(&words)) {
		struct bad_line line = { 0 };
		const char *refusal = parse_line(enrolled, &words, &line);

		if (refusal)
			words_fail(&words, "%s", refusal);
		if (!words.line_failed)
			continue;
		line.text = xformat("%.*s", (int)(words.end - words.start), words.start);
		list_add(enrolled->bad_lines, line);
	}
	/* A revocation counts whatever follows the key, and even if another line has that key. */
	for_each(bad, enrolled->bad_lines) {
		struct user *other = enrolled_user(enrolled, &bad->user.key);

		if (other)
			other->revoked |= bad->user.revoked;
	}
	if (words.errors && !lenient)
		die(STATUS_BAD_INPUT, "mend or delete those lines of %s; nothing has changed",
		    enrolled->path);
	return enrolled;
}

void enrolled_write(const struct enrolled *enrolled)
{
	char *text = NULL;
	size_t len = 0;
	FILE *out = allocated(open_memstream(&text, &len));

	fprintf(out, "# Written by 'netauth enroll', 'netauth revoke' and 'netauth tunnel'.\n"
		"version 1\n");
	if (enrolled->interface)
		fprintf(out, "tunnel %s %u %s\n", enrolled->interface, enrolled->port,
			prefixes_text(enrolled->addresses));
	for_each(host, enrolled->hosts)
		fprintf(out, "host %s %s %s%s%s\n", host->name, key_text(&host->key),
			prefixes_text(host->addresses), host->endpoint ? " " : "",
			host->endpoint ?: "");
	for_each(user, enrolled->users) {
		const char *quote = name_is_valid(user->name, SIZE_MAX) ? "" : "\"";

		fprintf(out, "%s %s%s%s %u %s\n", user->revoked ? "revoked" : "user", quote,
			user->name, quote, user->uid, key_text(&user->key));
	}
	for_each(bad, enrolled->bad_lines)
		if (bad->text)
			fprintf(out, "%s\n", bad->text);
	if (ferror(out) || fclose(out))
		die(STATUS_SYSTEM, "out of memory");
	config_make_dir();
	file_replace(enrolled->path, bytes_of(text, len), 0644);
	free(text);
}
