// SPDX-License-Identifier: LGPL-2.1-or-later
#include <fcntl.h>
#include <limits.h>
#include <linux/landlock.h>
#include <linux/openat2.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "failure.h"
#include "trees.h"

#define FS(name)	LANDLOCK_ACCESS_FS_##name
#define FS_TRUNCATE	(1ULL << 14)	/* newer than Debian 12's headers */

#define READING		(FS(READ_FILE) | FS(READ_DIR))
#define WRITING		(FS(WRITE_FILE) | FS_TRUNCATE | FS(REMOVE_DIR) | FS(REMOVE_FILE) | \
			 FS(MAKE_DIR) | FS(MAKE_REG) | FS(MAKE_SOCK) | FS(MAKE_FIFO) | \
			 FS(MAKE_SYM) | FS(REFER))
#define HANDLED		(READING | WRITING | FS(EXECUTE) | FS(MAKE_CHAR) | FS(MAKE_BLOCK))
#define OF_FILES	(FS(READ_FILE) | FS(WRITE_FILE) | FS_TRUNCATE | FS(EXECUTE))

#define ACTION		"confine the worker to its file trees"
#define NO_LANDLOCK	"Landlock is not active; add landlock to the kernel's lsm= list"

static const struct meaning meanings[] = {
	{ EOPNOTSUPP, NO_LANDLOCK }, { ENOSYS, NO_LANDLOCK }, { }
};

static uint64_t access_of(const struct metadata_record *record, int port)
{
	static const uint64_t access[] = {
		[METADATA_READ] = READING,
		[METADATA_EXECUTE] = READING | FS(EXECUTE),
		[METADATA_WRITE] = READING | WRITING,
	};

	return record->kind <= METADATA_WRITE && record->number == (uint32_t)port ?
	       access[record->kind] : 0;
}

/* The user may own what is below @top, and must not widen the tree with a link there. */
static int open_below(const char *top, const char *rest)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };
	int fd, error, dir = open(top, O_PATH | O_CLOEXEC);

	rest += strspn(rest, "/");
	if (dir < 0 || !*rest)
		return dir;
	fd = (int)syscall(SYS_openat2, dir, rest, &how, sizeof(how));
	error = errno;
	close(dir);
	errno = error;
	return fd;
}

/* The parser allows "~" only at the start, and otherwise one "%u". */
static int open_tree(const struct metadata *metadata, const char *path)
{
	const char *mark = strstr(path, "%u"), *part;
	char top[PATH_MAX], rest[PATH_MAX], text[PATH_MAX];
	struct passwd user;

	if (*path != '~' && !mark)
		return open(path, O_PATH | O_CLOEXEC);
	if (!metadata_user(metadata, geteuid(), &user, text, sizeof(text))) {
		errno = ENOENT;
		return -1;
	}
	errno = ENOENT;
	if (*path == '~')
		return open_below(user.pw_dir, path + 1);

	part = memrchr(path, '/', mark - path);
	if (!part ||
	    snprintf(top, sizeof(top), "%.*s/", (int)(part - path), path) >= PATH_MAX ||
	    snprintf(rest, sizeof(rest), "%.*s%s%s", (int)(mark - part), part, user.pw_name,
		     mark + 2) >= PATH_MAX)
		return -1;
	return open_below(top, rest);
}

/* A tree that this user lacks, or cannot reach, grants nothing. */
static int add_tree(int ruleset, const struct metadata *metadata, const char *path, uint64_t access)
{
	struct landlock_path_beneath_attr rule = { access, open_tree(metadata, path) };
	struct stat st;
	int ret = 0;

	if (rule.parent_fd < 0 &&
	    (errno == ENOENT || errno == ENOTDIR || errno == EACCES || errno == ELOOP))
		return 0;
	if (rule.parent_fd < 0)
		return failure_errno(ACTION, NULL);
	if (fstat(rule.parent_fd, &st) || !S_ISDIR(st.st_mode))
		rule.allowed_access &= OF_FILES;
	if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0))
		ret = failure_errno(ACTION, NULL);
	close(rule.parent_fd);
	return ret;
}

int trees_confine(const struct metadata *metadata, int port)
{
	const struct landlock_ruleset_attr attr = { .handled_access_fs = HANDLED };
	uint64_t any = 0;
	int ruleset, ret = 0;

	for_each_record(record, metadata)
		any |= access_of(record, port);
	if (!any)
		return 0;

	ruleset = (int)syscall(SYS_landlock_create_ruleset, &attr, sizeof(attr), 0);
	if (ruleset < 0)
		return failure_errno(ACTION, meanings);
	for_each_record(record, metadata)
		if (!ret && access_of(record, port))
			ret = add_tree(ruleset, metadata, record->text, access_of(record, port));
	if (!ret && (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
		     syscall(SYS_landlock_restrict_self, ruleset, 0)))
		ret = failure_errno(ACTION, meanings);
	close(ruleset);
	return ret;
}
