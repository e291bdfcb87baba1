// SPDX-License-Identifier: GPL-2.0-or-later
/* Whom a rule is about: users, groups and programs. */
#include <search.h>

#include "common/options.h"
#include "common/report.h"
#include "netauth/accounts/directory.h"
#include "parser.h"

struct name {
	struct fact fact;
	bool exists;
};

static int compare_names(const void *a, const void *b)
{
	const struct fact *left = a, *right = b;

	return (int)left->kind - (int)right->kind ?: strcmp(left->text, right->text);
}

bool policy_recall(const struct policy *policy, struct fact *fact)
{
	if (!policy->former)
		return false;
	for_each_record(record, policy->former) {
		if (record->kind == fact->kind && !strcmp(record->text, fact->text)) {
			fact->number = record->number;
			return true;
		}
	}
	return false;
}

static const struct name *subject_resolve(struct policy *policy, enum metadata_kind kind,
					  const char *text)
{
	struct name wanted = { .fact = { kind, 0, text } }, *name;
	struct name **known = tfind(&wanted, &policy->known_names, compare_names);

	if (known)
		return *known;
	wanted.exists = directory_id(kind == METADATA_USER ? DB_PASSWD : DB_GROUP, text,
				     &wanted.fact.number);
	if (!wanted.exists && !policy_recall(policy, &wanted.fact))
		return NULL;
	if (!wanted.exists && !policy->is_lenient)
		note("'%.80s' has gone: it is allowed nothing, and its number %u is still denied",
		     text, wanted.fact.number);
	name = memcpy(xalloc(sizeof(*name)), &wanted, sizeof(*name));
	allocated(tsearch(name, &policy->known_names, compare_names));
	list_add(policy->facts, name->fact);
	return name;
}

static bool parse_ids(struct policy *policy, struct words *words, enum metadata_kind kind,
		      bool denies, struct ids *ids)
{
	const char *what = kind == METADATA_USER ? "user" : "group";
	const struct name *name;
	const char *text;
	uint32_t id;

	do {
		text = words_take(words,
				  kind == METADATA_USER ? "a user's name" : "a group's name");
		if (!text)
			return false;
		if (parse_number(text, &id)) {
			list_add(*ids, id);
			continue;
		}
		name = subject_resolve(policy, kind, text);
		if (!name && (denies || !policy->is_lenient))
			words_fail(words, "there is no %s '%.80s'; give an existing name, or a "
				   "number", what, text);
		/* A name that has gone is allowed nothing, and its number is still denied. */
		if (name && (name->exists || denies))
			list_add(*ids, name->fact.number);
	} while (words_accept(words, ","));
	return true;
}

bool parse_shared_account(struct policy *policy, struct words *words, struct user *account)
{
	const char *text = words_take(words, "a user's name");
	const struct name *name = text ? subject_resolve(policy, METADATA_USER, text) : NULL;

	if (!text)
		return false;
	if (name && name->exists)
		*account = (struct user){ .name = text, .uid = name->fact.number };
	if (policy->is_lenient)
		return true;
	if (!name)
		return words_fail(words, "there is no user '%.80s'; make the account first", text);
	return name->fact.number || words_fail(words, "no worker may be root; name another user");
}

static bool subject_once(struct words *words, struct subject *subject, uint8_t part,
			 const char *keyword)
{
	if (subject->match & part)
		return words_fail(words, "'%s' is there twice; put commas between the names",
				  keyword);
	subject->match |= part;
	return true;
}

bool parse_subject(struct policy *policy, struct words *words, bool denies,
		   struct subject *subject)
{
	bool ok = true;

	if (words_accept(words, "anyone"))
		return subject_once(words, subject, NETAUTH_MATCH_ANYONE, "anyone");
	while (ok) {
		if (words_accept(words, "user"))
			ok = subject_once(words, subject, NETAUTH_MATCH_USER, "user") &&
			     parse_ids(policy, words, METADATA_USER, denies, &subject->users);
		else if (words_accept(words, "group"))
			ok = subject_once(words, subject, NETAUTH_MATCH_GROUP, "group") &&
			     parse_ids(policy, words, METADATA_GROUP, denies, &subject->groups);
		else if (words_accept(words, "program"))
			ok = subject_once(words, subject, NETAUTH_MATCH_PROGRAM, "program") &&
			     parse_programs(policy, words, denies, &subject->programs);
		else
			return subject->match ||
			       words_expected(words, "'user', 'group', 'program' or 'anyone'");
	}
	return false;
}
