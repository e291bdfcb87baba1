// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sodium.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/file.h"
#include "common/report.h"
#include "common/text.h"
#include "lines.h"
#include "netauth/config.h"
#include "roster.h"

#define SIGNED_TAG	"netauth roster 1"
#define LAST_LINE	"signature "

/* NCR signs only so many bytes at once, so it gets a digest. */
static struct bytes signed_message(const char *body)
{
	size_t tag_len = strlen(SIGNED_TAG), len = tag_len + crypto_hash_sha512_BYTES;
	uint8_t *message = memcpy(xalloc(len), SIGNED_TAG, tag_len);

	crypto_hash_sha512(message + tag_len, (const uint8_t *)body, strlen(body));
	return bytes_of(message, len);
}

/*
 * Undoes what mail and editors do: other line ends, empty lines, and blanks around a line.
 * Returns what comes before the last line, and sets @last to that.
 */
static const char *clean_body(const char *text, const char **last)
{
	struct printed body;
	FILE *out = print_begin(&body);
	struct bytes line = { 0 };

	while (*(text += strspn(text, " \t\r\n"))) {
		if (line.len)
			fprintf(out, "%.*s\n", (int)line.len, line.data);
		line = bytes_of(text, strcspn(text, "\r\n"));
		text += line.len;
		while (strchr(" \t", line.data[line.len - 1]))
			line.len--;
	}
	*last = line.len ? xformat("%.*s", (int)line.len, line.data) : "";
	return print_end(&body);
}

static struct bytes signature_in(const char *last)
{
	uint8_t *data = xalloc(strlen(last));
	size_t len = 0;

	if (strncmp(last, LAST_LINE, strlen(LAST_LINE)) != 0 ||
	    !text_from_base64(last + strlen(LAST_LINE), data, &len))
		len = 0;
	return bytes_of(data, len);
}

static const char *whole_text(const char *body, struct bytes signature)
{
	return xformat("%s" LAST_LINE "%s\n", body, as_base64(signature));
}

static bool parse_body(struct roster *roster, const char *path, const char *body)
{
	struct words words = { .path = path, .next_line = body };
	struct enrolled *entries;

	if (!words_next_line(&words) || !words_accept(&words, "roster") ||
	    !words_accept(&words, "1") || !words_accept(&words, "serial") ||
	    !lines_take_number(&words, "a number", &roster->serial) ||
	    !words_accept(&words, "signed") ||
	    !lines_take_number(&words, "a time", &roster->signed_at) ||
	    !words_accept(&words, "for") ||
	    !lines_take_number(&words, "a time", &roster->lifetime))
		return false;
	entries = lines_parse(&words);
	for_each(user, entries->users) {
		user->uid = NO_UID;
		user->in_roster = true;
	}
	for_each(host, entries->hosts)
		host->in_roster = true;
	roster->entries = entries;
	return !words.errors && !entries->interface && !entries->authority;
}

struct roster *roster_parse(const char *path, const char *text, const struct key *authority,
			    const char **problem)
{
	const char *last, *body = clean_body(text, &last);
	struct bytes signature = signature_in(last), message = signed_message(body);
	struct roster *roster = xalloc(sizeof(*roster));

	*problem = NULL;
	if (signature.len != ROSTER_SIGNATURE_SIZE)
		*problem = "it does not end in a signature, so it is cut short or is no roster";
	else if (crypto_sign_verify_detached(signature.data, message.data, message.len,
					     authority->bytes))
		*problem = "it has been changed, or is another authority's";
	else if (!parse_body(roster, path, body))
		*problem = "this version of netauth cannot read it; upgrade this host";
	if (*problem)
		return NULL;
	roster->text = whole_text(body, signature);
	return roster;
}

struct roster *roster_read(const struct enrolled *enrolled)
{
	const char *path, *problem;
	struct roster *roster = NULL;
	struct bytes raw;
	int err;

	if (!enrolled->authority)
		return NULL;
	path = config_file(ROSTER_FILE);
	err = file_read(path, WORDS_MAX_MIB << 20, &raw);
	if (err)
		problem = strerror(-err);
	else
		roster = roster_parse(path, xtext(raw), &enrolled->authority->key, &problem);
	if (!roster && err != -ENOENT)
		note("%s grants nothing: %s", path, problem);
	return roster;
}

void roster_sign(struct roster *roster, struct bytes (*sign)(struct bytes message))
{
	struct printed printed;
	FILE *out = print_begin(&printed);
	const char *body;

	fprintf(out, "roster 1 serial %u signed %u for %u\n", roster->serial, roster->signed_at,
		roster->lifetime);
	lines_print(out, roster->entries);
	body = print_end(&printed);
	if (strlen(body) + ROSTER_END_SIZE > WORDS_MAX_MIB << 20)
		die(STATUS_BAD_INPUT, "the roster would be larger than %d MiB", WORDS_MAX_MIB);
	roster->text = whole_text(body, sign(signed_message(body)));
}

bool roster_revokes(const struct roster *roster, const struct user *user)
{
	const struct user *listed = enrolled_user(roster->entries, &user->key);

	return listed ? listed->revoked : enrolled_bars(roster->entries, user->name);
}

/* So that losing the roster brings back nothing that it has revoked. */
static bool copy_revocations(const struct roster *roster, struct enrolled *enrolled)
{
	bool changed = false;
	struct host taken;

	for_each(user, enrolled->users) {
		if (user->revoked || !roster_revokes(roster, user))
			continue;
		user->revoked = true;
		changed = true;
	}
	for_each(revoked, roster->entries->revoked_hosts) {
		const struct host *host = enrolled_host(enrolled, &revoked->key);

		changed |= host && enrolled_take_host(enrolled, host->name, &revoked->key, &taken);
	}
	return changed;
}

void roster_keep(const struct roster *roster, struct enrolled *enrolled)
{
	file_replace(config_file(ROSTER_FILE), bytes_of_string(roster->text), 0644);
	if (copy_revocations(roster, enrolled))
		enrolled_write(enrolled);
}
