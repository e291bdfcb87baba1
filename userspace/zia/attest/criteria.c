// SPDX-License-Identifier: GPL-2.0-or-later
/* Criteria as a set of rules. */
#include "common/digest.h"
#include "criteria.h"

#include <stdlib.h>

#include "common/digest.h"

static const uint8_t no_digest[DIGEST_SIZE];

void criteria_free(struct criteria *criteria)
{
	for (size_t i = 0; i < criteria->count; i++)
		free(criteria->rules[i].path);
	free(criteria->rules);
	*criteria = (struct criteria){};
}

static bool make_room(struct criteria *criteria)
{
	size_t room = 2 * criteria->room + 64;
	struct rule *rules;

	if (criteria->count < criteria->room)
		return true;
	rules = reallocarray(criteria->rules, room, sizeof(*rules));
	if (!rules)
		return false;
	criteria->rules = rules;
	criteria->room = room;
	return true;
}

void criteria_add(struct criteria *criteria, unsigned int kind, const uint8_t *digest,
		  struct bytes path)
{
	struct rule rule = { .kind = kind, .path = strndup((const char *)path.data, path.len) };

	if (!rule.path || !make_room(criteria)) {
		free(rule.path);
		criteria->failed = true;
		return;
	}
	if (kind == RULE_REQUIRE)
		DIGEST(rule.digest, path);
	else
		memcpy(rule.digest, digest ?: no_digest, DIGEST_SIZE);
	criteria->rules[criteria->count++] = rule;
}

void criteria_add_measured(struct criteria *criteria, const uint8_t *digest, struct bytes path)
{
	static const char *const telling[] = { "/etc/ima/ima-policy", BINDIR "/zia-attest" };

	criteria_add(criteria, RULE_FILE, digest, path);
	for_each_row(name, telling)
		if (bytes_equal(path, bytes_of_string(*name)))
			criteria_add(criteria, RULE_REQUIRE, NULL, path);
}

void criteria_merge(struct criteria *criteria, const struct criteria *more,
		    const struct criteria *except)
{
	for (size_t i = 0; i < more->count; i++) {
		const struct rule *rule = &more->rules[i];

		if (!criteria_find(except, rule->kind, rule->digest))
			criteria_add(criteria, rule->kind, rule->digest,
				     bytes_of_string(rule->path));
	}
	if (more->period && more->period != except->period)
		criteria->period = more->period;
	if (more->violations && more->violations != except->violations)
		criteria->violations = more->violations;
}

static int by_identity(const void *left, const void *right)
{
	const struct rule *a = left, *b = right;

	return a->kind - b->kind ?: memcmp(a->digest, b->digest, DIGEST_SIZE);
}

static int by_identity_and_path(const void *left, const void *right)
{
	const struct rule *a = left, *b = right;

	return by_identity(a, b) ?: strcmp(a->path, b->path);
}

bool criteria_settle(struct criteria *criteria)
{
	struct rule *rules = criteria->rules;
	size_t kept = 0;

	if (criteria->count)
		qsort(rules, criteria->count, sizeof(*rules), by_identity_and_path);
	for (size_t i = 0; i < criteria->count; i++) {
		if (kept && !by_identity(&rules[kept - 1], &rules[i]))
			free(rules[i].path);
		else
			rules[kept++] = rules[i];
	}
	criteria->count = kept;
	return !criteria->failed;
}

const struct rule *criteria_find(const struct criteria *criteria, unsigned int kind,
				 const uint8_t digest[DIGEST_SIZE])
{
	struct rule wanted = { .kind = kind };

	if (!criteria->count)
		return NULL;
	memcpy(wanted.digest, digest, DIGEST_SIZE);
	return bsearch(&wanted, criteria->rules, criteria->count, sizeof(wanted), by_identity);
}

bool criteria_allow_pcr(const struct criteria *criteria, unsigned int number,
			const uint8_t value[DIGEST_SIZE])
{
	return criteria_find(criteria, RULE_PCR + number, value) ||
	       criteria_find(criteria, RULE_ANY_PCR + number, no_digest);
}

const struct rule *criteria_required(const struct criteria *criteria, size_t *count)
{
	size_t first = criteria->count;

	while (first && criteria->rules[first - 1].kind == RULE_REQUIRE)
		first--;
	*count = criteria->count - first;
	return *count ? &criteria->rules[first] : NULL;
}

bool criteria_is_empty(const struct criteria *criteria)
{
	return !criteria->count && !criteria->period && !criteria->violations;
}
