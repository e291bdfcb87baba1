// SPDX-License-Identifier: GPL-2.0-or-later
/* The command verify-log. Documentation/netauth-protocol.md describes the records. */
#include <arpa/inet.h>
#include <linux/netauth.h>
#include <search.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "common/escape.h"
#include "common/input.h"
#include "common/json.h"
#include "common/output.h"
#include "common/report.h"
#include "common/text.h"
#include "members/known.h"
#include "options.h"

#define MAX_LINE (1 << 20)

enum field { FIELD_OP, FIELD_UID, FIELD_TEXT, FIELD_SIGNATURE, FIELD_RESULT, FIELD_COUNT };

static const char *const field_names[FIELD_COUNT] = {
	"op=", "acct_uid=", "text=", "signature=", "res=",
};

struct record {
	const char *fields[FIELD_COUNT];
	bool repeats_a_field;
	struct netauth_text text;
	const struct user *user;
};

struct audit {
	const struct enrolled *enrolled;
	void *nonces;		/* a tsearch() tree of the server's, from good records */
	unsigned long good, bad;
};

static uint32_t type_of(const char *op)
{
	if (op && !strcmp(op, "login"))
		return NETAUTH_MSG_SIGNED;
	return op && !strcmp(op, "renew") ? NETAUTH_MSG_RENEW : 0;
}

/* Returns whether the line has any sign of being a signed exchange. */
static bool verify_split(char *line, struct record *record)
{
	char *rest = strstr(line, "module=netauth "), *word;

	if (!rest)
		return false;
	/* auditd appends its own fields after 0x1d. */
	rest[strcspn(rest, "\x1d")] = '\0';
	while ((word = strtok_r(rest, " \t\r\n", &rest))) {
		for (int i = 0; i < FIELD_COUNT; i++) {
			if (strncmp(word, field_names[i], strlen(field_names[i])) != 0)
				continue;
			record->repeats_a_field |= !!record->fields[i];
			record->fields[i] = word + strlen(field_names[i]);
		}
	}
	return type_of(record->fields[FIELD_OP]) || record->fields[FIELD_TEXT] ||
	       record->fields[FIELD_SIGNATURE];
}

static bool verify_decode(const char *hex, void *out, size_t size)
{
	size_t len;

	return strlen(hex) == 2 * size && text_from_hex(hex, out, &len) && len == size;
}

static int compare_nonces(const void *a, const void *b)
{
	return memcmp(a, b, NETAUTH_NONCE_SIZE);
}

static bool is_new(struct audit *audit, const uint8_t *nonce)
{
	if (tfind(nonce, &audit->nonces, compare_nonces))
		return false;
	allocated(tsearch(memcpy(allocated(malloc(NETAUTH_NONCE_SIZE)), nonce, NETAUTH_NONCE_SIZE),
			  &audit->nonces, compare_nonces));
	return true;
}

/* Returns what is wrong with the record, or NULL. */
static const char *verify_judge(struct audit *audit, struct record *record)
{
	const struct netauth_text *text = &record->text;
	uint8_t signature[NETAUTH_SIGNATURE_SIZE];
	const char **fields = record->fields;
	struct key key;
	uint32_t uid;

	for (int i = 0; i < FIELD_COUNT; i++)
		if (!fields[i])
			return xformat("the field %s is missing", field_names[i]);
	if (record->repeats_a_field || strcmp(fields[FIELD_RESULT], "1") != 0 ||
	    !parse_number(fields[FIELD_UID], &uid) ||
	    !verify_decode(fields[FIELD_TEXT], &record->text, sizeof(*text)) ||
	    !verify_decode(fields[FIELD_SIGNATURE], signature, sizeof(signature)))
		return "a field is malformed, cut short or repeated";
	if (memcmp(text->tag, NETAUTH_PROOF_TAG, sizeof(text->tag)) != 0)
		return "the text is not a proof of version 1";
	if (crypto_sign_verify_detached(signature, (const void *)text, sizeof(*text),
					text->user_key))
		return "the signature does not match the text";
	if (!type_of(fields[FIELD_OP]) || ntohl(text->type) != type_of(fields[FIELD_OP]))
		return "the operation is not the one that was signed";

	memcpy(&key, text->user_key, sizeof(key));
	record->user = enrolled_user(audit->enrolled, &key);
	if (!record->user)
		return xformat("the key %s is not in %s", key_text(&key), audit->enrolled->path);
	if (record->user->uid != NO_UID && record->user->uid != uid)
		return xformat("it names uid %u, but %s signed it", uid, record->user->name);
	return is_new(audit, text->server_nonce) ? NULL : "it is a copy of an earlier record";
}

static void show_good(const struct record *record, const char *place)
{
	const struct netauth_text *text = &record->text;
	const char *client = prefix_text(prefix_of_address(text->client_address));
	const char *server = prefix_text(prefix_of_address(text->server_address));

	if (!option(OPT_JSON)) {
		puts(as_text(bytes_of_string(xformat("%s: good: %s by %s from %s to %s port %u%s",
			place, record->fields[FIELD_OP], record->user->name, client, server,
			ntohs(text->server_port),
			record->user->revoked ? ", with a key that is now revoked" : ""))));
		return;
	}
	json_string("op", record->fields[FIELD_OP]);
	json_string("user", record->user->name);
	json_bool("revoked", record->user->revoked);
	json_string("client", client);
	json_string("client_host", as_base64(bytes_of(text->client_host, NETAUTH_KEY_SIZE)));
	json_string("server", server);
	json_string("server_host", as_base64(bytes_of(text->server_host, NETAUTH_KEY_SIZE)));
	json_number("port", ntohs(text->server_port));
}

static void verify_line(struct audit *audit, char *line, const char *file, unsigned long number)
{
	const char *problem, *place;
	struct record record = { 0 };

	if (!verify_split(line, &record))
		return;
	problem = verify_judge(audit, &record);
	place = xformat("%s:%lu", file, number);
	*(problem ? &audit->bad : &audit->good) += 1;
	if (option(OPT_JSON)) {
		json_open(NULL, '{');
		json_string("file", file);
		json_number("line", number);
		json_string("problem", problem);
	}
	if (!problem)
		show_good(&record, place);
	else if (!option(OPT_JSON))
		puts(as_text(bytes_of_string(xformat("%s: BAD: %s", place, problem))));
	if (option(OPT_JSON))
		json_close('}');
}

/* NULL at the end. A crash leaves a run of zero bytes in a log, and a record may follow it. */
static char *read_line(FILE *file, const char *name, unsigned long number)
{
	static char line[MAX_LINE + 1];
	size_t len = 0;
	int c, last = EOF;

	for (; last != '\n' && (c = getc_unlocked(file)) != EOF; last = c) {
		if (!c && !last)
			continue;
		if (len == MAX_LINE)
			die(STATUS_BAD_INPUT, "%s, line %lu is longer than 1 MiB; %s", name, number,
			    "give the log as text");
		line[len++] = (char)(c ?: ' ');
	}
	if (ferror(file))
		die_errno("cannot read %s", name);
	line[len] = '\0';
	return len ? line : NULL;
}

static void verify_file(struct audit *audit, const char *path)
{
	struct input input = input_open(path);
	FILE *file = allocated(fdopen(input.fd, "r"));
	char *line;

	for (unsigned long number = 1; (line = read_line(file, input.name, number)); number++) {
		const void *mark = memory_mark();

		verify_line(audit, line, input_is_stdin(path) ? "-" : path, number);
		memory_release(mark);
	}
	if (!input_is_stdin(path))
		fclose(file);
}

void cmd_verify_log(void)
{
	const struct enrolled *own = enrolled_read(false);
	struct audit audit = { .enrolled = known_from(own, roster_read(own)) };

	if (!audit.enrolled->users.count)
		die(STATUS_NOT_FOUND, "%s lists no user; name the server's directory with --config",
		    audit.enrolled->path);
	if (option(OPT_JSON))
		json_open(NULL, '[');
	for (size_t i = 0; !i || operand(i); i++)
		verify_file(&audit, operand(i));
	if (option(OPT_JSON))
		json_close(']');
	output_finish();
	if (audit.bad)
		die(STATUS_NOT_AUTHENTIC, "%lu of %lu signed exchanges are bad", audit.bad,
		    audit.bad + audit.good);
	if (!audit.good)
		die(STATUS_NOT_FOUND, "there is no signed exchange to check; give the server's "
		    "audit log as text, or its kernel log if auditd does not run");
	note("all %lu signed exchanges are good", audit.good);
}
