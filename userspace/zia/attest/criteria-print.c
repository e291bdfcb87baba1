// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes criteria in their one canonical form, which is also what an authority signs. */
#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>

#include "common/digest.h"
#include "criteria.h"

static void print_hex(FILE *out, const uint8_t *data, size_t len)
{
	char text[2 * CRITERIA_SIGNATURE_SIZE + 1];

	fputs(sodium_bin2hex(text, sizeof(text), data, len), out);
}

/* As printable ASCII, with no space at either end. */
static void print_path(FILE *out, const char *path)
{
	for (size_t i = 0; path[i]; i++) {
		uint8_t byte = path[i];

		if (byte < ' ' || byte > '~' || byte == '\\' ||
		    (byte == ' ' && !(i && path[i + 1])))
			fprintf(out, "\\x%02x", byte);
		else
			putc_unlocked(byte, out);
	}
}

static void print_rule(FILE *out, const struct rule *rule)
{
	if (rule->kind == RULE_REQUIRE) {
		fputs("require ", out);
	} else if (rule->kind >= RULE_ANY_PCR) {
		fprintf(out, "pcr %d any", rule->kind - RULE_ANY_PCR);
	} else {
		if (rule->kind >= RULE_PCR)
			fprintf(out, "pcr %d ", rule->kind - RULE_PCR);
		print_hex(out, rule->digest, DIGEST_SIZE);
		fputs(*rule->path ? "  " : "", out);
	}
	print_path(out, rule->path);
	fputc('\n', out);
}

static int for_people(const void *left, const void *right)
{
	const struct rule *a = left, *b = right;

	return a->kind - b->kind ?: strcmp(a->path, b->path) ?:
	       memcmp(a->digest, b->digest, DIGEST_SIZE);
}

/* The settings come last, where a long list cannot scroll them out of sight. */
bool criteria_print_body(FILE *out, const struct criteria *criteria, const char *prefix)
{
	struct rule *rules = calloc(criteria->count + 1, sizeof(*rules));

	if (!rules)
		return false;
	for (size_t i = 0; i < criteria->count; i++)
		rules[i] = criteria->rules[i];
	qsort(rules, criteria->count, sizeof(*rules), for_people);
	for (size_t i = 0; i < criteria->count; i++) {
		fputs(prefix, out);
		print_rule(out, &rules[i]);
	}
	free(rules);
	if (criteria->violations)
		fprintf(out, "%sviolations %s\n", prefix,
			criteria->violations == VIOLATIONS_ALLOW ? "allow" : "refuse");
	if (criteria->period)
		fprintf(out, "%speriod %" PRIu32 "\n", prefix, criteria->period);
	return true;
}

char *criteria_format(const struct criteria *criteria)
{
	char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);
	bool whole;

	if (!out)
		return NULL;
	fputs(CRITERIA_HEADING "\n", out);
	whole = criteria_print_body(out, criteria, "");
	if (*criteria->host)
		fprintf(out, "host %s\n", criteria->host);
	if (criteria->serial)
		fprintf(out, "serial %" PRIu64 "\n", criteria->serial);
	if (criteria->is_signed) {
		fputs("signature ", out);
		print_hex(out, criteria->signature, sizeof(criteria->signature));
		fputc('\n', out);
	}
	whole &= !ferror(out);
	if (!fclose(out) && whole)
		return text;
	free(text);
	return NULL;
}

/* The label keeps this apart from whatever else the authority signs. */
#define SIGNED_LABEL	"zia attest criteria 1"
#define SIGNED_SIZE	(sizeof(SIGNED_LABEL) - 1 + DIGEST_SIZE)

static bool to_be_signed(uint8_t out[SIGNED_SIZE], struct criteria criteria)
{
	char *text;

	criteria.is_signed = false;
	text = criteria_format(&criteria);
	if (!text)
		return false;
	DIGEST(mempcpy(out, SIGNED_LABEL, SIGNED_SIZE - DIGEST_SIZE), bytes_of_string(text));
	free(text);
	return true;
}

bool criteria_sign(struct criteria *criteria, const uint8_t authority_seed[CRITERIA_KEY_SIZE])
{
	uint8_t public[crypto_sign_PUBLICKEYBYTES], private[crypto_sign_SECRETKEYBYTES];
	uint8_t message[SIGNED_SIZE];

	if (!to_be_signed(message, *criteria))
		return false;
	crypto_sign_seed_keypair(public, private, authority_seed);
	crypto_sign_detached(criteria->signature, NULL, message, sizeof(message), private);
	sodium_memzero(private, sizeof(private));
	criteria->is_signed = true;
	return true;
}

bool criteria_verify(const struct criteria *criteria, const uint8_t authority[CRITERIA_KEY_SIZE])
{
	uint8_t message[SIGNED_SIZE];

	return criteria->is_signed && to_be_signed(message, *criteria) &&
	       !crypto_sign_verify_detached(criteria->signature, message, sizeof(message),
					    authority);
}
