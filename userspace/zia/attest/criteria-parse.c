// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads criteria from text. */
#include <ctype.h>
#include <errno.h>
#include <sodium.h>
#include <stdlib.h>

#include "common/digest.h"
#include "criteria.h"

#define BLANKS " \t\r"

/* Each returns NULL, or what is wrong with its line. */
typedef const char *parser_t(struct criteria *criteria, char *rest);

static char *next_word(char **rest)
{
	char *word = *rest, *end = word + strcspn(word, BLANKS);

	*rest = end + strspn(end, BLANKS);
	*end = '\0';
	return word;
}

static bool read_hex(uint8_t *out, size_t len, const char *text)
{
	return strlen(text) == 2 * len &&
	       !sodium_hex2bin(out, len, text, 2 * len, NULL, NULL, NULL);
}

static bool read_number(uint64_t *number, const char *text, uint64_t min, uint64_t max)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !errno && !*end && *number >= min && *number <= max;
}

/* Undoes \xNN, in place. Any other backslash stands for itself. */
static struct bytes read_path(char *text)
{
	uint8_t *path = (uint8_t *)text, byte;
	size_t len = 0;

	for (; *text; text++) {
		if (text[0] == '\\' && text[1] == 'x' && text[2] &&
		    !sodium_hex2bin(&byte, 1, text + 2, 2, NULL, NULL, NULL) && byte) {
			path[len++] = byte;
			text += 3;
		} else {
			path[len++] = *text;
		}
	}
	return bytes_of(path, len);
}

static const char *parse_period(struct criteria *criteria, char *rest)
{
	uint64_t seconds;

	if (!read_number(&seconds, rest, 1, PERIOD_MAX))
		return "the period is a number of seconds, from 1 to 86400";
	criteria->period = seconds;
	return NULL;
}

static const char *parse_violations(struct criteria *criteria, char *rest)
{
	if (strcmp(rest, "allow") && strcmp(rest, "refuse"))
		return "write 'violations allow' or 'violations refuse'";
	criteria->violations = strcmp(rest, "allow") ? VIOLATIONS_REFUSE : VIOLATIONS_ALLOW;
	return NULL;
}

static const char *parse_pcr(struct criteria *criteria, char *rest)
{
	uint8_t value[DIGEST_SIZE];
	uint64_t number;

	if (!read_number(&number, next_word(&rest), 0, BOOT_PCRS - 1))
		return "a PCR's number is from 0 to 9";
	if (!strcmp(rest, "any"))
		criteria_add(criteria, RULE_ANY_PCR + number, NULL, LITERAL(""));
	else if (read_hex(value, sizeof(value), rest))
		criteria_add(criteria, RULE_PCR + number, value, LITERAL(""));
	else
		return "a PCR's value is 64 hexadecimal digits, or 'any'";
	return NULL;
}

static const char *parse_require(struct criteria *criteria, char *rest)
{
	if (!*rest)
		return "write 'require PATH'";
	criteria_add(criteria, RULE_REQUIRE, NULL, read_path(rest));
	return NULL;
}

static const char *parse_serial(struct criteria *criteria, char *rest)
{
	return read_number(&criteria->serial, rest, 1, INT64_MAX) ? NULL : "that is no serial";
}

static const char *parse_host(struct criteria *criteria, char *rest)
{
	const char *name = next_word(&rest);

	if (!*name || *rest || strlen(name) >= sizeof(criteria->host))
		return "write 'host NAME' or 'host *'";
	memcpy(criteria->host, name, strlen(name) + 1);
	return NULL;
}

static const char *parse_signature(struct criteria *criteria, char *rest)
{
	criteria->is_signed = read_hex(criteria->signature, sizeof(criteria->signature), rest);
	return criteria->is_signed ? NULL : "a signature is 128 hexadecimal digits";
}

static const struct {
	const char *word;
	parser_t *parse;
} keywords[] = {
	{ "period", parse_period },
	{ "violations", parse_violations },
	{ "pcr", parse_pcr },
	{ "require", parse_require },
	{ "serial", parse_serial },
	{ "host", parse_host },
	{ "signature", parse_signature },
};

static const char *parse_rule(struct criteria *criteria, char *rest)
{
	const char *word = next_word(&rest);
	uint8_t digest[DIGEST_SIZE];

	if (read_hex(digest, sizeof(digest), word)) {
		criteria_add(criteria, RULE_FILE, digest, read_path(rest));
		return NULL;
	}
	for_each_row(keyword, keywords)
		if (!strcmp(word, keyword->word))
			return keyword->parse(criteria, rest);
	return "it starts with neither a SHA-256 digest nor a keyword";
}

static const char *parse_heading(struct criteria *criteria, char *rest)
{
	(void)criteria;
	if (strcmp(next_word(&rest), "zia-criteria"))
		return "criteria start with 'zia-criteria 1'";
	return strcmp(rest, "1") ? "this release reads only version 1 of criteria" : NULL;
}

static char *criteria_parse_trim(char *line)
{
	size_t len = strlen(line);

	while (len && strchr(BLANKS, line[len - 1]))
		line[--len] = '\0';
	return line + strspn(line, BLANKS);
}

static const char *parse_lines(struct criteria *criteria, char *text, size_t *number)
{
	parser_t *parse = parse_heading;
	const char *fault;
	size_t required;

	while (text) {
		char *line = criteria_parse_trim(strsep(&text, "\n"));

		++*number;
		if (!*line || *line == '#')
			continue;
		fault = parse(criteria, line);
		if (fault)
			return fault;
		parse = parse_rule;
	}
	*number = 0;
	if (parse == parse_heading)
		return "it is empty";
	if (!criteria_settle(criteria))
		return "memory ran out";
	criteria_required(criteria, &required);
	return required > CRITERIA_MAX_REQUIRED ? "it requires more than 32 files" : NULL;
}

bool criteria_parse(struct criteria *criteria, struct bytes text, char error[CRITERIA_ERROR_SIZE])
{
	char *copy = strndup((const char *)text.data, text.len);
	const char *fault = copy ? "it is not text" : "memory ran out";
	size_t line = 0;

	if (copy && strlen(copy) == text.len)
		fault = parse_lines(criteria, copy + (strncmp(copy, "\xef\xbb\xbf", 3) ? 0 : 3),
				    &line);
	free(copy);
	if (!fault)
		return true;
	if (line)
		snprintf(error, CRITERIA_ERROR_SIZE, "line %zu: %s", line, fault);
	else
		snprintf(error, CRITERIA_ERROR_SIZE, "%s", fault);
	criteria_free(criteria);
	return false;
}
