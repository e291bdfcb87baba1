// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "keyfile/text.h"
#include "memory.h"
#include "options.h"
#include "report.h"

/* These may be repeated. */
#define LIST_OPTIONS (OPT(SAN) | OPT(USAGE))

static const struct {
	const char *name;
	const char *value;	/* NULL if it takes none */
	const char *help;
} options[OPT_COUNT] = {
	[OPT_TYPE] = { "type", "TYPE", "the key's type, as 'ncrtool generate --help' lists them" },
	[OPT_WITH] = { "with", "KEY", "the wrapping key" },
	[OPT_FROM] = { "from", "KEY", "the key to derive from" },
	[OPT_PEER] = { "peer", "FILE", "the other party's public key or certificate" },
	[OPT_SUBJECT] = { "subject", "NAME", "such as CN=example.org,O=Example or /CN=a/O=b" },
	[OPT_SAN] = { "san", "LIST", "other names: hosts, addresses, e-mail, URIs" },
	[OPT_DAYS] = { "days", "N", "how long it is valid (365)" },
	[OPT_CA] = { "ca", NULL, "let it sign other certificates" },
	[OPT_REPLACE] = { "replace", NULL, "replace a CA's certificate with a lesser one" },
	[OPT_PASSWORD_FILE] = { "password-file", "FILE", "its first line is the password" },
	[OPT_PUBLIC] = { "public", NULL, "the public key alone" },
	[OPT_CERTIFICATE] = { "certificate", NULL, "the certificate alone" },
	[OPT_FORMAT] = { "format", "FORMAT", "one of the formats above" },
	[OPT_ALGORITHM] = { "algorithm", "NAME", "one of the algorithms below" },
	[OPT_HASH] = { "hash", "NAME", "sha256 (the default), sha384, sha512, sha3-256..." },
	[OPT_PREHASHED] = { "prehashed", NULL, "the input is the message's digest" },
	[OPT_SALT_LENGTH] = { "salt-length", "N", "bytes of PSS salt (the digest's length)" },
	[OPT_IV] = { "iv", "BYTES", "the IV or nonce; BYTES is hexadecimal, or text:..." },
	[OPT_AAD] = { "aad", "BYTES", "data that is authenticated but not encrypted" },
	[OPT_LABEL] = { "label", "BYTES", "OAEP's label" },
	[OPT_SALT] = { "salt", "BYTES", "HKDF's salt; BYTES is hexadecimal, or text:..." },
	[OPT_INFO] = { "info", "BYTES", "HKDF's context" },
	[OPT_USAGE] = { "usage", "LIST", "sign,verify or encrypt,decrypt or derive" },
	[OPT_OWNER] = { "owner", "USER", "who may use the key (you); root may name another" },
	[OPT_GROUP] = { "group", "GROUP", "let this group use it too" },
	[OPT_EXPORTABLE] = { "exportable", NULL, "let its users read the key" },
	[OPT_WRAPPABLE] = { "wrappable", NULL, "let root back it up with 'ncrtool wrap'" },
	[OPT_HASHABLE] = { "hashable", NULL, "let its users hash the secret key" },
	[OPT_WRAPPING] = { "wrapping", NULL, "the key wraps other keys, and does nothing else" },
	[OPT_TOKEN] = { "token", NULL, "usable only near a token, if the module can do that" },
	[OPT_MASTER_FILE] = { "master-file", "FILE", "in place of /var/lib/ncr/master.key" },
	[OPT_FORCE] = { "force", NULL, "make a master key although stored keys need a lost one" },
	[OPT_RETIRE] = { "retire", NULL, "make no new master key, and drop the old ones" },
	[OPT_ID] = { "id", "HEX", "choose among keys that have the same name" },
	[OPT_WITH_ID] = { "with-id", "HEX", "choose among wrapping keys that have the same name" },
	[OPT_JSON] = { "json", NULL, "print JSON" },
	[OPT_STORE] = { "store", "DIR", "use this key store alone, as $NCR_STORE does" },
	[OPT_HELP] = { "help", NULL, "show this help" },
	[OPT_VERSION] = { "version", NULL, "show the version" },
};

static const struct {
	const char *name;
	enum format format;
} formats[] = {
	{ "pem", FORMAT_PEM }, { "der", FORMAT_DER }, { "ssh", FORMAT_SSH },
	{ "openssh", FORMAT_SSH }, { "raw", FORMAT_RAW }, { "hex", FORMAT_HEX },
	{ "base64", FORMAT_BASE64 },
};

static const char *values[OPT_NONE + 1];
static const char **words;
static size_t word_count;

static enum option find_option(const char *word)
{
	struct bytes name = bytes_of(word, strcspn(word, "="));

	if (!strcmp(word, "-h"))
		return OPT_HELP;
	for (enum option i = 0; i < OPT_COUNT && word[1] == '-'; i++)
		if (bytes_equal(bytes_of(word + 2, name.len - 2), bytes_of_string(options[i].name)))
			return i;
	if (!strncmp(word + strspn(word, "-"), "pass", strlen("pass")))
		die(STATUS_USAGE,
		    "other users could read a password on the command line; use --password-file");
	die(STATUS_USAGE, "unknown option '%.*s'; see 'ncrtool --help', or put '--' before a name",
	    (int)name.len, word);
}

/* Returns how many further words it used. */
static int parse_option(char **argv)
{
	enum option which = find_option(argv[0]);
	const char *name = options[which].name, *equals = strchr(argv[0], '='), *value = "";

	if (options[which].value)
		value = equals ? equals + 1 : argv[1];
	else if (equals)
		die(STATUS_USAGE, "--%s takes no value", name);
	if (options[which].value && (!value || (!equals && !strncmp(value, "--", 2))))
		die(STATUS_USAGE, "--%s needs a value: --%s %s", name, name, options[which].value);

	if (values[which] && (LIST_OPTIONS >> which & 1))
		value = xformat("%s,%s", values[which], value);
	else if (values[which] && strcmp(values[which], value) != 0)
		die(STATUS_USAGE, "--%s is given twice; give it once", name);
	values[which] = value;
	return options[which].value && !equals;
}

const char *options_parse(int argc, char **argv)
{
	bool options_ended = false;

	words = xalloc((argc + 1) * sizeof(*words));
	for (int i = 1; i < argc; i++) {
		if (options_ended || argv[i][0] != '-' || !argv[i][1])
			words[word_count++] = argv[i];
		else if (!strcmp(argv[i], "--"))
			options_ended = true;
		else
			i += parse_option(argv + i);
	}
	return words[0];
}

void options_check(const char *who, uint64_t unwanted, uint64_t required)
{
	for (enum option i = 0; i < OPT_COUNT; i++)
		if (values[i] && (unwanted >> i & 1))
			die(STATUS_USAGE, "%s takes no --%s; see 'ncrtool %s --help'", who,
			    options[i].name, words[0]);
	for (enum option i = 0; i < OPT_COUNT; i++)
		if (!values[i] && (required >> i & 1))
			die(STATUS_USAGE, "%s needs --%s %s; see 'ncrtool %s --help'", who,
			    options[i].name, options[i].value, words[0]);
}

const char *options_synopsis(uint64_t wanted)
{
	const char *text = "";

	for (enum option i = 0; i < OPT_COUNT; i++)
		if (wanted >> i & 1)
			text = xformat("%s--%s %s ", text, options[i].name, options[i].value);
	return text;
}

void options_print_help(uint64_t wanted)
{
	for (enum option i = 0; i < OPT_COUNT; i++)
		if (wanted >> i & 1)
			printf("  --%-19s %s\n",
			       xformat("%s %s", options[i].name, options[i].value ?: ""),
			       options[i].help);
}

const char *operand(size_t index)
{
	return index + 1 < word_count ? words[index + 1] : NULL;
}

const char *option(enum option which)
{
	return values[which];
}

struct bytes option_bytes(enum option which)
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

uint32_t option_number(enum option which, uint32_t min, uint32_t max, uint32_t fallback)
{
	uint32_t number;

	if (!values[which])
		return fallback;
	if (!parse_number(values[which], &number) || number < min || number > max)
		die(STATUS_USAGE, "--%s takes a number from %u to %u, not '%s'",
		    options[which].name, min, max, values[which]);
	return number;
}

enum format option_format(unsigned int allowed, enum format fallback)
{
	const char *choices = NULL;

	if (!values[OPT_FORMAT])
		return fallback;
	for_each_row(row, formats) {
		if (!(allowed & row->format))
			continue;
		if (!strcasecmp(row->name, values[OPT_FORMAT]))
			return row->format;
		choices = choices ? xformat("%s or %s", choices, row->name) : row->name;
	}
	die(STATUS_USAGE, "the format '%s' does not suit this; use %s", values[OPT_FORMAT],
	    choices);
}
