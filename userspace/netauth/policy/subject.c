// SPDX-License-Identifier: GPL-2.0-or-later
/* Whom a rule is about: users, groups and programs. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/options.h"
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

static bool look_up(struct fact *fact)
{
	const struct passwd *user = fact->kind == ANNEX_USER ? getpwnam(fact->text) : NULL;
	const struct group *group = fact->kind == ANNEX_GROUP ? getgrnam(fact->text) : NULL;

	if (user || group)
		fact->number = user ? user->pw_uid : group->gr_gid;
	return user || group;
}

static bool recall(const struct annex *former, struct fact *fact)
{
	for_each_record(record, former) {
		if (record->kind == fact->kind && !strcmp(record->text, fact->text)) {
			fact->number = record->number;
			return true;
		}
	}
	return false;
}

static const struct name *resolve(struct policy *policy, enum annex_kind kind, const char *text)
{
	struct name wanted = { .fact = { kind, 0, text } }, *name;
	struct name **known = tfind(&wanted, &policy->known_names, compare_names);

	if (known)
		return *known;
	wanted.exists = look_up(&wanted.fact);
	if (!wanted.exists && !(policy->former && recall(policy->former, &wanted.fact)))
		return NULL;
	name = memcpy(xalloc(sizeof(*name)), &wanted, sizeof(*name));
	allocated(tsearch(name, &policy->known_names, compare_names));
	list_add(policy->facts, name->fact);
	return name;
}

static bool parse_ids(struct policy *policy, struct words *words, enum annex_kind kind,
		      bool denies, struct ids *ids)
{
	const char *what = kind == ANNEX_USER ? "user" : "group";
	const struct name *name;
	const char *text;
	uint32_t id;

	do {
		text = words_take(words, kind == ANNEX_USER ? "a user's name" : "a group's name");
		if (!text)
			return false;
		if (parse_number(text, &id)) {
			list_add(*ids, id);
			continue;
		}
		name = resolve(policy, kind, text);
		if (!name)
			return words_fail(words, "there is no %s '%.80s'; give an existing name, "
					  "or a number", what, text);
		/* A name that has gone is allowed nothing, and its number is still denied. */
		if (name->exists || denies)
			list_add(*ids, name->fact.number);
	} while (words_accept(words, ","));
	return true;
}

static bool is_script(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char start[2] = "";
	bool script;

	if (fd < 0)
		return false;
	script = read(fd, start, sizeof(start)) == sizeof(start) && !memcmp(start, "#!", 2);
	close(fd);
	return script;
}

static bool check_program(struct words *words, const char *path)
{
	struct stat st;

	if (*path != '/')
		return words_fail(words, "the program '%.80s' needs its whole path, from /", path);
	if (stat(path, &st))
		return words_fail(words, "cannot find the program '%.200s': %s", path,
				  strerror(errno));
	if (!S_ISREG(st.st_mode) || !(st.st_mode & 0111))
		return words_fail(words, "'%.200s' is not an executable file", path);
	if (is_script(path))
		return words_fail(words, "'%.200s' is a script, and the kernel can tell only "
				  "binaries apart; name a user instead", path);
	return true;
}

/* Two paths of one file are one program. */
static uint32_t index_program(struct policy *policy, const char *path)
{
	struct stat st;

	if (stat(path, &st))
		memset(&st, 0, sizeof(st));
	for_each(program, policy->programs)
		if (st.st_ino ? program->dev == st.st_dev && program->ino == st.st_ino :
				!strcmp(program->path, path))
			return program - policy->programs.at;
	list_add(policy->programs, (struct program_file){ path, st.st_dev, st.st_ino });
	return policy->programs.count - 1;
}

static bool parse_programs(struct policy *policy, struct words *words, struct ids *ids)
{
	do {
		const char *path = words_take(words, "a program's path");

		if (!path || (!policy->former && !check_program(words, path)))
			return false;
		list_add(*ids, index_program(policy, path));
		if (policy->programs.count > NETAUTH_MAX_PROGRAMS)
			return words_fail(words, "a policy may name at most %d programs",
					  NETAUTH_MAX_PROGRAMS);
	} while (words_accept(words, ","));
	return true;
}

static bool once(struct words *words, struct subject *subject, uint8_t part, const char *keyword)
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
		return once(words, subject, NETAUTH_MATCH_ANYONE, "anyone");
	while (ok) {
		if (words_accept(words, "user"))
			ok = once(words, subject, NETAUTH_MATCH_USER, "user") &&
			     parse_ids(policy, words, ANNEX_USER, denies, &subject->users);
		else if (words_accept(words, "group"))
			ok = once(words, subject, NETAUTH_MATCH_GROUP, "group") &&
			     parse_ids(policy, words, ANNEX_GROUP, denies, &subject->groups);
		else if (words_accept(words, "program"))
			ok = once(words, subject, NETAUTH_MATCH_PROGRAM, "program") &&
			     parse_programs(policy, words, &subject->programs);
		else
			return subject->match ||
			       words_expected(words, "'user', 'group', 'program' or 'anyone'");
	}
	return false;
}
