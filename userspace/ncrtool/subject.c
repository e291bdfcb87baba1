// SPDX-License-Identifier: GPL-2.0-or-later
#include <arpa/inet.h>
#include <ctype.h>
#include <gnutls/x509.h>
#include <unistr.h>

#include "common/memory.h"
#include "common/report.h"
#include "options.h"
#include "subject.h"

#define BLANKS		" \t\r\n"
#define ALPHANUMERIC	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define MAX_COMMON_NAME	64
#define MAX_HOST_NAME	253

static const struct {
	const char *name, *long_name, *oid;
} attributes[] = {
	{ "CN", "commonName", GNUTLS_OID_X520_COMMON_NAME },
	{ "O", "organizationName", GNUTLS_OID_X520_ORGANIZATION_NAME },
	{ "OU", "organizationalUnitName", GNUTLS_OID_X520_ORGANIZATIONAL_UNIT_NAME },
	{ "C", "countryName", GNUTLS_OID_X520_COUNTRY_NAME },
	{ "ST", "stateOrProvinceName", GNUTLS_OID_X520_STATE_OR_PROVINCE_NAME },
	{ "S", "state", GNUTLS_OID_X520_STATE_OR_PROVINCE_NAME },
	{ "L", "localityName", GNUTLS_OID_X520_LOCALITY_NAME },
	{ "street", "streetAddress", "2.5.4.9" },
	{ "postalCode", "postalCode", GNUTLS_OID_X520_POSTALCODE },
	{ "DC", "domainComponent", GNUTLS_OID_LDAP_DC },
	{ "UID", "userId", GNUTLS_OID_LDAP_UID },
	{ "E", "emailAddress", GNUTLS_OID_PKCS9_EMAIL },
	{ "email", "mail", GNUTLS_OID_PKCS9_EMAIL },
	{ "GN", "givenName", GNUTLS_OID_X520_GIVEN_NAME },
	{ "SN", "surname", GNUTLS_OID_X520_SURNAME },
	{ "T", "title", GNUTLS_OID_X520_TITLE },
	{ "serialNumber", "serialNumber", "2.5.4.5" },
};

static const struct {
	const char *prefix;
	gnutls_x509_subject_alt_name_t type;
} alt_types[] = {
	{ "DNS:", GNUTLS_SAN_DNSNAME },
	{ "IP:", GNUTLS_SAN_IPADDRESS },
	{ "IP Address:", GNUTLS_SAN_IPADDRESS },
	{ "email:", GNUTLS_SAN_RFC822NAME },
	{ "URI:", GNUTLS_SAN_URI },
};

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

static char *subject_trimmed(const char *text)
{
	char *copy = xformat("%s", skip_blanks(text));

	for (size_t len = strlen(copy); len && strchr(BLANKS, copy[len - 1]); len--)
		copy[len - 1] = '\0';
	return copy;
}

/* The length of the word that @text starts with, if an equals sign follows it. */
static size_t attribute_length(const char *text)
{
	size_t len = strspn(text, ALPHANUMERIC);

	return *skip_blanks(text + len) == '=' ? len : 0;
}

static const char *find_oid(const char *name)
{
	for_each_row(row, attributes)
		if (!strcasecmp(name, row->name) || !strcasecmp(name, row->long_name))
			return row->oid;
	return NULL;
}

/* A separator ends a value only if a part follows it, so "O=Acme, Inc." needs no escape. */
static bool ends_value(const char *text)
{
	const char *next;

	if (!*text)
		return true;
	next = skip_blanks(text + 1);
	if (strchr(",/;\n", *text))
		return !*next || attribute_length(next);
	return *text == ' ' && attribute_length(next) &&
	       find_oid(xformat("%.*s", (int)attribute_length(next), next));
}

/* After a backslash comes a character, or a byte as two hexadecimal digits. */
static char take_escaped(const char **text)
{
	const char *at = *text;
	bool is_hex = isxdigit((unsigned char)at[0]) && isxdigit((unsigned char)at[1]);
	char c = is_hex ? (char)strtol(xformat("%.2s", at), NULL, 16) : *at;

	if (!c)
		die(STATUS_USAGE, "the subject has a stray backslash; write \\\\ for one");
	*text += is_hex ? 2 : 1;
	return c;
}

static const char *take_value(const char **text)
{
	const char *at = *text;
	char *value = xalloc(strlen(at)), *out = value;
	bool quoted = *skip_blanks(at) == '"';

	if (quoted)
		at = skip_blanks(at) + 1;
	while (quoted ? *at : !ends_value(at)) {
		char c = *at++;

		if (c == '"' && quoted)
			quoted = false;
		else
			*out++ = (char)(c == '\\' ? take_escaped(&at) : c);
	}
	if (quoted)
		die(STATUS_USAGE, "the subject has an opening quote with no closing one");
	*text = *at ? skip_blanks(at + 1) : at;
	return subject_trimmed(value);
}

static void add_part(struct subject *subject, const char *name, const char *value)
{
	const char *oid = find_oid(name);

	if (!oid)
		die(STATUS_USAGE, "'%s' is no part of a subject; use CN, O, OU, L, ST, C, DC or E",
		    name);
	if (!*value)
		die(STATUS_USAGE, "the subject's %s is empty; give it a value or leave it out",
		    name);
	if (u8_check((const uint8_t *)value, strlen(value)))
		die(STATUS_USAGE, "the subject's %s is not UTF-8; convert it", name);
	if (!strcmp(oid, GNUTLS_OID_X520_COUNTRY_NAME) &&
	    (strlen(value) != 2 || strspn(value, ALPHANUMERIC) != 2))
		die(STATUS_USAGE, "the subject's country is '%s'; use two letters, such as DE",
		    value);
	if (subject->part_count == MAX_SUBJECT_PARTS)
		die(STATUS_USAGE, "the subject has more than %d parts", MAX_SUBJECT_PARTS);
	subject->parts[subject->part_count++] = (struct subject_part){ oid, value };
}

static void parse_subject(struct subject *subject, const char *text)
{
	text = skip_blanks(text);
	if (!strchr(text, '=')) {
		add_part(subject, "CN", subject_trimmed(text));
		return;
	}
	/* As "openssl x509 -subject" prints it. */
	if (!strncmp(text, "subject=", strlen("subject=")))
		text += strlen("subject=");
	text += strspn(text, "/" BLANKS);
	do {
		size_t len = attribute_length(text);
		const char *name = xformat("%.*s", (int)len, text);

		if (!len)
			die(STATUS_USAGE, "cannot read the subject at '%s'; write it as CN=a,O=b",
			    text);
		text = strchr(text, '=') + 1;
		add_part(subject, name, take_value(&text));
	} while (*text);
}

/* Letters outside ASCII are let through: GnuTLS turns them into Punycode. */
static bool is_host_name(const char *text)
{
	if (!strncmp(text, "*.", 2))
		text += 2;
	if (!*text || *text == '.' || strstr(text, "..") || strlen(text) > MAX_HOST_NAME ||
	    !text[strspn(text, "0123456789.")])
		return false;
	for (; *text; text++)
		if (isascii(*text) && !strchr(ALPHANUMERIC "-_.", *text))
			return false;
	return true;
}

static struct bytes parse_address(const char *text)
{
	uint8_t *address = xalloc(sizeof(struct in6_addr));

	if (inet_pton(AF_INET, text, address) == 1)
		return bytes_of(address, sizeof(struct in_addr));
	if (inet_pton(AF_INET6, text, address) == 1)
		return bytes_of(address, sizeof(struct in6_addr));
	return bytes_of(NULL, 0);
}

/* Zero if it looks like nothing. */
static gnutls_x509_subject_alt_name_t guess_type(const char *text)
{
	if (parse_address(text).len)
		return GNUTLS_SAN_IPADDRESS;
	if (strpbrk(text, BLANKS))
		return 0;
	if (strstr(text, "://") || !strncmp(text, "urn:", strlen("urn:")))
		return GNUTLS_SAN_URI;
	if (strchr(text, '@') && *text != '@' && is_host_name(strrchr(text, '@') + 1))
		return GNUTLS_SAN_RFC822NAME;
	return is_host_name(text) ? GNUTLS_SAN_DNSNAME : 0;
}

static void add_alt_name(struct subject *subject, const char *item)
{
	gnutls_x509_subject_alt_name_t wanted = 0;
	struct alt_name name = { .text = item };

	for_each_row(row, alt_types) {
		if (!strncasecmp(item, row->prefix, strlen(row->prefix))) {
			name.text = skip_blanks(item + strlen(row->prefix));
			wanted = row->type;
		}
	}
	name.type = wanted == GNUTLS_SAN_URI && strchr(name.text, ':') ? wanted :
									 guess_type(name.text);
	if (!name.type || (wanted && name.type != wanted))
		die(STATUS_USAGE, "'%s' is no valid alternative name; "
		    "write one like DNS:example.org, IP:192.0.2.1, email:a@example.org or "
		    "URI:urn:a", item);
	if (subject->alt_count == MAX_ALT_NAMES)
		die(STATUS_USAGE, "there are more than %d alternative names", MAX_ALT_NAMES);
	name.value = name.type == GNUTLS_SAN_IPADDRESS ? parse_address(name.text) :
							 bytes_of_string(name.text);
	subject->alt_names[subject->alt_count++] = name;
}

static void parse_alt_names(struct subject *subject, const char *list)
{
	char *rest = xformat("%s", list), *item;

	while ((item = strtok_r(rest, ",\n", &rest)))
		if (*skip_blanks(item))
			add_alt_name(subject, subject_trimmed(item));
	if (!subject->alt_count)
		die(STATUS_USAGE, "--san is empty; give it a name or leave it out");
}

/* Clients no longer look for a host's name in the subject. */
static void repeat_common_names(struct subject *subject)
{
	for (size_t i = 0; i < subject->part_count; i++) {
		const struct subject_part *part = &subject->parts[i];
		gnutls_x509_subject_alt_name_t type = guess_type(part->value);

		/* "Zoë" is a person, but "zoë.example" a host. */
		if (!strchr(part->value, '.') &&
		    part->value[strspn(part->value, ALPHANUMERIC "-_:")])
			continue;
		if (!strcmp(part->oid, GNUTLS_OID_X520_COMMON_NAME) &&
		    (type == GNUTLS_SAN_DNSNAME || type == GNUTLS_SAN_IPADDRESS))
			add_alt_name(subject, part->value);
	}
}

const struct subject *subject_from_options(void)
{
	struct subject *subject = xalloc(sizeof(*subject));

	if (option(OPT_SAN))
		parse_alt_names(subject, option(OPT_SAN));
	if (option(OPT_SUBJECT))
		parse_subject(subject, option(OPT_SUBJECT));
	else if (subject->alt_count && strlen(subject->alt_names[0].text) <= MAX_COMMON_NAME)
		add_part(subject, "CN", subject->alt_names[0].text);
	else
		die(STATUS_USAGE, "the subject is missing; add --subject CN=example.org");
	if (!subject->alt_count && !option(OPT_CA))
		repeat_common_names(subject);
	return subject;
}
