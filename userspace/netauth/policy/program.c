// SPDX-License-Identifier: GPL-2.0-or-later
/* The programs that a rule names. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/report.h"
#include "parser.h"

#define MAX_LINKS 40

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

/* The caller counts as root, so that a user can check a draft. */
static bool others_may_write(const struct stat *st)
{
	return (st->st_mode & S_IWOTH) ||
	       ((st->st_mode & S_IWGRP) && st->st_gid && st->st_gid != getegid());
}

static const char *link_target(const char *link)
{
	char target[PATH_MAX];
	int len = (int)readlink(link, target, sizeof(target));

	return len <= 0 ? link : xformat("%s/%.*s", *target == '/' ? "" : directory_of(link), len,
					 target);
}

/* A part of @path that someone other than root can change, or NULL. */
static const char *unsafe_part(const char *path)
{
	const char *rest = path, *shared = NULL;
	unsigned int links = 0;
	struct stat st;

	while (*rest) {
		const char *part;

		rest = strchrnul(rest + strspn(rest, "/"), '/');
		part = xformat("%.*s", (int)(rest - path), path);
		if (lstat(part, &st))
			return shared;
		if (st.st_uid && st.st_uid != geteuid())
			return part;
		if (S_ISLNK(st.st_mode) && ++links <= MAX_LINKS) {
			path = xformat("%s%s", link_target(part), rest);
			rest = path;
			continue;
		}
		/* In a sticky directory, others can only take names that are free. */
		shared = others_may_write(&st) ? part : NULL;
		if (shared && !(S_ISDIR(st.st_mode) && (st.st_mode & S_ISVTX)))
			return part;
	}
	return NULL;
}

static const char *why_not_a_program(const char *path, const struct stat *st)
{
	if (!S_ISREG(st->st_mode) || !(st->st_mode & 0111))
		return xformat("'%.200s' is not an executable file", path);
	if (is_script(path))
		return xformat("'%.200s' is a script, and the kernel can tell only binaries apart; "
			       "name a user instead", path);
	return NULL;
}

/* One that has gone since an earlier load is no error: the kernel labels nothing new with it. */
static const char *why_refused(const struct policy *policy, const char *path, bool denies)
{
	struct fact earlier = { METADATA_PROGRAM, 0, path };
	const char *problem = NULL, *part;
	struct stat st;

	if (*path != '/')
		return xformat("the program '%.80s' needs its whole path, from /", path);
	if (!stat(path, &st))
		problem = policy->is_lenient ? NULL : why_not_a_program(path, &st);
	else if ((errno != ENOENT && errno != ENOTDIR) ||
		 !(policy->is_lenient || policy_recall(policy, &earlier)))
		problem = xformat("cannot find the program '%.200s': %s", path, strerror(errno));
	else if (!policy->is_lenient)
		note("the program '%.200s' has gone", path);
	part = problem || denies ? NULL : unsafe_part(path);
	return part ? xformat("others than root can change '%.200s', and so take the program's "
			      "rights; install it where they cannot", part) : problem;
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

bool parse_programs(struct policy *policy, struct words *words, bool denies, struct ids *ids)
{
	do {
		const char *path = words_take(words, "a program's path"), *refusal;

		if (!path)
			return false;
		refusal = why_refused(policy, path, denies);
		if (refusal && (denies || !policy->is_lenient))
			return words_fail(words, "%s", refusal);
		if (refusal) {
			note("%s:%u: %s", words->path, words->line, refusal);
			continue;
		}
		list_add(*ids, index_program(policy, path));
		list_add(policy->facts, (struct fact){ METADATA_PROGRAM, 0, path });
		if (policy->programs.count > NETAUTH_MAX_PROGRAMS)
			return words_fail(words, "a policy may name at most %d programs",
					  NETAUTH_MAX_PROGRAMS);
	} while (words_accept(words, ","));
	return true;
}
