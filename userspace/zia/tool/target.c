// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nothing lands outside the target: each object is made anew, by one name in a directory that was
 * just made, and only the caller can enter the target until the end. A lone file is made where
 * others may swap names, so it is held by descriptor.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "target.h"
#include "zia/volume/findings.h"

#define ACCESS_ACL	"system.posix_acl_access"

static const struct filler *fill;
static struct place top;
static int lone_file = -1;	/* the target, if that is no directory */
/* In the target: a further link to each object that has several, named after its lower inode. */
static const char *links_name;
static int links = -1;
static uint64_t made;

static void target_failed(const struct node *node, const char *what)
{
	if (errno == ENOSPC || errno == EDQUOT)
		die_errno("cannot go on at '%s', and the target is incomplete",
			  node_path(node) ?: node_lower_path(node));
	found(FINDING_FAILED, node, NULL, "cannot %s: %s", what, strerror(errno));
}

void target_set_attribute(void *arg, const char *name, struct bytes value)
{
	struct place *place = arg;

	if (!place->acl.data && !strcmp(name, ACCESS_ACL))
		place->acl = bytes_of(memcpy(xalloc(value.len), value.data, value.len), value.len);
	else if (lone_file >= 0 ? fsetxattr(lone_file, name, value.data, value.len, 0) :
		 fchdir(place->dir) || lsetxattr(place->name, name, value.data, value.len, 0))
		target_failed(place->node, xformat("set its attribute %s", name));
}

/* Returns the mode to give it: what the caller is left owning must not run as the caller. */
static mode_t set_owner(const struct place *place)
{
	const struct stat *st = &place->node->st;
	static bool has_noted;

	if (lone_file >= 0 ? !fchown(lone_file, st->st_uid, st->st_gid) :
	    !fchownat(place->dir, place->name, st->st_uid, st->st_gid, AT_SYMLINK_NOFOLLOW))
		return st->st_mode & ALLPERMS;
	if (!geteuid())
		target_failed(place->node, "set its owner");
	else if (!has_noted)
		found(FINDING_NOTE, place->node, NULL, "only root can keep its owner, and others'");
	has_noted = true;
	return st->st_mode & ALLPERMS & ~(S_ISUID | S_ISGID);
}

static void remove_links(void)
{
	struct listing listing = entries_list(links);

	for_each_name(name, listing)
		unlinkat(links, *name, 0);
	if (unlinkat(top.dir, links_name, AT_REMOVEDIR))
		target_failed(top.node, xformat("remove %s", links_name));
}

void target_set_metadata(struct place *place)
{
	const struct node *node = place->node;
	const struct timespec times[] = { node->st.st_atim, node->st.st_mtim };
	mode_t mode;

	if (!node->parent && links >= 0)
		remove_links();
	mode = set_owner(place);
	fill->attributes(place);
	if (lone_file >= 0 ? futimens(lone_file, times) :
	    utimensat(place->dir, place->name, times, AT_SYMLINK_NOFOLLOW))
		target_failed(node, "set its times");
	if (place->acl.data)
		target_set_attribute(place, ACCESS_ACL, place->acl);
	if (lone_file >= 0 ? fchmod(lone_file, mode) :
	    !S_ISLNK(node->st.st_mode) && fchmodat(place->dir, place->name, mode, 0))
		target_failed(node, "set its mode");
	made++;
}

static bool make_file(const struct place *place)
{
	const struct node *node = place->node;
	int out = openat(place->dir, place->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int error;

	if (out < 0)
		return false;
	error = fill->contents(node, out) ? 0 : errno;
	if (!error && !node->parent) {
		lone_file = fcntl(out, F_DUPFD_CLOEXEC, 0);
		error = lone_file < 0 ? errno : 0;
	}
	if (close(out) && !error)
		error = errno;
	/* A part must not pass for the whole. */
	if (error)
		unlinkat(place->dir, place->name, 0);
	errno = error;
	return !error;
}

static bool make_object(const struct place *place)
{
	const struct node *node = place->node;

	if (S_ISREG(node->st.st_mode))
		return make_file(place);
	if (S_ISLNK(node->st.st_mode))
		return !symlinkat(node->target, place->dir, place->name);
	return !mknodat(place->dir, place->name, (node->st.st_mode & S_IFMT) | 0600,
			node->st.st_rdev);
}

bool target_make_object(struct place *place)
{
	const struct node *node = place->node;
	const char *inode = xformat("%jx-%jx", (uintmax_t)node->st.st_dev,
				    (uintmax_t)node->st.st_ino);
	bool is_linked = node->st.st_nlink > 1 && links >= 0;

	if (is_linked && !linkat(links, inode, place->dir, place->name, 0)) {
		made++;
	} else if (make_object(place)) {
		if (is_linked && linkat(place->dir, place->name, links, inode, 0))
			target_failed(node, "keep its hard links");
		target_set_metadata(place);
	} else {
		target_failed(node, "make it");
		return false;
	}
	return true;
}

int target_make_directory(const struct place *place)
{
	int dir = -1;

	if (!place->node->parent || !mkdirat(place->dir, place->name, 0700))
		dir = entry_open_directory(place->dir, place->name);
	if (dir < 0)
		target_failed(place->node, "make it");
	return dir;
}

/* Whether @dir is @ancestor, or lies below it. */
static bool is_within(int dir, const struct stat *ancestor)
{
	struct stat st, below = { 0 };

	for (const char *path = "."; !fstatat(dir, path, &st, 0); path = xformat("%s/..", path)) {
		if (st.st_dev == ancestor->st_dev && st.st_ino == ancestor->st_ino)
			return true;
		if (st.st_dev == below.st_dev && st.st_ino == below.st_ino)
			break;
		below = st;
	}
	return false;
}

/* A slash after a symlink's name would have it followed, even with O_NOFOLLOW. */
static const char *without_final_slashes(const char *path)
{
	int len = (int)strlen(path);

	while (len > 1 && path[len - 1] == '/')
		len--;
	return xformat("%.*s", len, path);
}

/* Leaves errno alone. */
static bool is_symlink(const char *path)
{
	int error = errno;
	bool is_one = entry_read_link(AT_FDCWD, path);

	errno = error;
	return is_one;
}

static void open_target_directory(const char *path, const char *(*check)(int dir))
{
	bool is_new = !mkdir(path, 0700);
	struct listing listing;
	const char *fault;
	uint64_t unique;

	top.name = ".";
	top.dir = is_new || errno == EEXIST ? entry_open_directory(AT_FDCWD, path) : -1;
	if (top.dir < 0 && is_symlink(path))
		die(STATUS_CONFLICT, "'%s' is a symlink; give the directory itself", path);
	if (top.dir < 0 || !(listing = entries_list(top.dir)).names)
		die_errno("cannot make the directory '%s'", path);
	if (is_within(top.dir, &top.node->st)) {
		if (is_new)
			rmdir(path);
		die(STATUS_USAGE, "'%s' is in the lower tree; give a directory elsewhere", path);
	}
	for_each_name(name, listing)
		if (strcmp(*name, LOST_AND_FOUND) != 0)
			die(STATUS_CONFLICT, "'%s' is not empty; give a new directory", path);
	fault = check ? check(top.dir) : NULL;
	if (fault) {
		if (is_new)
			rmdir(path);
		die(STATUS_BAD_INPUT, "'%s' cannot hold a lower tree: %s", path, fault);
	}

	random_fill(&unique, sizeof(unique));
	links_name = xformat(".zia-links.%jx", (uintmax_t)unique);
	fremovexattr(top.dir, "system.posix_acl_default");
	fremovexattr(top.dir, ACCESS_ACL);
	if (fchown(top.dir, geteuid(), -1) || fchmod(top.dir, 0700) ||
	    mkdirat(top.dir, links_name, 0700) ||
	    (links = entry_open_directory(top.dir, links_name)) < 0)
		die_errno("cannot take over '%s'", path);
}

static void open_target_file(const char *path)
{
	const char *slash = strrchr(path, '/');

	top.name = slash ? slash + 1 : path;
	top.dir = open(directory_of(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (top.dir < 0)
		die_errno("cannot make '%s'", path);
	if (!*top.name || entry_exists(top.dir, top.name))
		die(STATUS_CONFLICT, "'%s' exists; one file is recovered to a new name", path);
}

struct place target_open(const struct node *node, const char *path, const struct filler *filler,
			 const char *(*check)(int dir))
{
	fill = filler;
	top.node = node;
	if (S_ISDIR(node->st.st_mode))
		open_target_directory(without_final_slashes(path), check);
	else
		open_target_file(path);
	return top;
}

uint64_t target_finish(void)
{
	if (syncfs(top.dir))
		target_failed(top.node, "flush the target");
	return made;
}
