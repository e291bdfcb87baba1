// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Decrypts a lower tree with no module. Nothing lands outside the target: each object is made
 * anew, by one name in a directory that was just made, and only the caller can enter the target
 * until the end. A lone file is made where others may swap names, so it is held by descriptor.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "commands.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/progress.h"
#include "common/report.h"
#include "lower/contents.h"
#include "lower/findings.h"
#include "lower/walk.h"

#define STRAY_PREFIX	"zia-lost."
#define ACCESS_ACL	"system.posix_acl_access"

/* Where an object goes. */
struct place {
	const struct node *node;
	int dir;
	const char *name;
	struct bytes acl;	/* set last, since it may take away the right to set the rest */
};

static struct place top;
static int lone_file = -1;	/* the target, if that is no directory */
static int store = -1;
/* In the target: a further link to each object that has several, named after its lower inode. */
static const char *links_name;
static int links = -1;
static uint64_t recovered;

static void failed(const struct node *node, const char *what)
{
	if (errno == ENOSPC || errno == EDQUOT)
		die_errno("cannot go on at '%s', and the target is incomplete",
			  node_path(node) ?: node_lower_path(node));
	found(FINDING_FAILED, node, NULL, "cannot %s: %s", what, strerror(errno));
}

static void set_attribute(void *arg, const char *name, struct bytes value)
{
	struct place *place = arg;

	if (!place->acl.data && !strcmp(name, ACCESS_ACL))
		place->acl = bytes_of(memcpy(xalloc(value.len), value.data, value.len), value.len);
	else if (lone_file >= 0 ? fsetxattr(lone_file, name, value.data, value.len, 0) :
		 fchdir(place->dir) || lsetxattr(place->name, name, value.data, value.len, 0))
		failed(place->node, xformat("set its attribute %s", name));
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
		failed(place->node, "set its owner");
	else if (!has_noted)
		found(FINDING_NOTE, place->node, NULL, "only root can keep its owner, and others'");
	has_noted = true;
	return st->st_mode & ALLPERMS & ~(S_ISUID | S_ISGID);
}

static void set_metadata(struct place *place)
{
	const struct node *node = place->node;
	const struct timespec times[] = { node->st.st_atim, node->st.st_mtim };
	mode_t mode = set_owner(place);

	walk_attributes(node, set_attribute, place);
	if (lone_file >= 0 ? futimens(lone_file, times) :
	    utimensat(place->dir, place->name, times, AT_SYMLINK_NOFOLLOW))
		failed(node, "set its times");
	if (place->acl.data)
		set_attribute(place, ACCESS_ACL, place->acl);
	if (lone_file >= 0 ? fchmod(lone_file, mode) :
	    !S_ISLNK(node->st.st_mode) && fchmodat(place->dir, place->name, mode, 0))
		failed(node, "set its mode");
	recovered++;
}

static const char *stray_name(const struct node *node)
{
	return xformat(STRAY_PREFIX "%.22s", node->lower);
}

/* What may have been planted does not get the name that it asks for. */
static struct place choose_place(const struct node *node)
{
	struct place place = { node, node->parent->copy, node->name, { 0 } };

	if (!node->name || node->is_unexpected || entry_exists(place.dir, place.name))
		place.name = stray_name(node);
	return place;
}

static void note_stray(const struct place *place)
{
	if (place->node->parent && place->name != place->node->name)
		found(FINDING_NOTE, place->node, NULL, "it is saved as %s", place->name);
}

static bool make_file(const struct place *place)
{
	const struct node *node = place->node;
	int out = openat(place->dir, place->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int error;

	if (out < 0)
		return false;
	error = node->header && !contents_decrypt(node, out) ? errno : 0;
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

/* False if the file is in the middle of a rekey, and its contents are not to be had. */
static bool follow_redo(struct node *node)
{
	int redo = redo_open(store, node);

	if (redo < 0)
		return errno == ENOENT;
	close(node->fd);
	node->fd = redo;
	return true;
}

static bool is_recoverable(struct node *node)
{
	if (node->health == HEALTH_UNWRITTEN)
		return node->name;
	if (node->health != HEALTH_SOUND)
		return false;
	if (node->header)
		return follow_redo(node);
	/* A device needs no key, so without its name nothing vouches for it. */
	return node->name || node->target;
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

static void recover_object(struct place *place)
{
	const struct node *node = place->node;
	const char *inode = xformat("%jx-%jx", (uintmax_t)node->st.st_dev,
				    (uintmax_t)node->st.st_ino);
	bool is_linked = node->st.st_nlink > 1 && links >= 0;

	if (is_linked && !linkat(links, inode, place->dir, place->name, 0)) {
		recovered++;
	} else if (make_object(place)) {
		if (is_linked && linkat(place->dir, place->name, links, inode, 0))
			failed(node, "keep its hard links");
		set_metadata(place);
	} else {
		failed(node, "make it");
		return;
	}
	note_stray(place);
}

static bool enter(struct node *node)
{
	struct place place = node->parent ? choose_place(node) : top;

	if (node->health == HEALTH_UNWRITTEN)
		found(S_ISREG(node->st.st_mode) && !contents_are_blank(node) ? FINDING_DAMAGED :
		      FINDING_NOTE, node, NULL, "%s, so it is empty", node->problem);
	else
		report_problem(node);

	if (!S_ISDIR(node->st.st_mode)) {
		if (is_recoverable(node))
			recover_object(&place);
		return false;
	}
	if (node->parent && mkdirat(place.dir, place.name, 0700)) {
		failed(node, "make it");
		return false;
	}
	node->copy = entry_open_directory(place.dir, place.name);
	node->copy_name = place.name;
	if (node->copy < 0)
		failed(node, "open its copy");
	return node->copy >= 0;
}

static void remove_links(void)
{
	struct listing listing = entries_list(links);

	for_each_name(name, listing)
		unlinkat(links, *name, 0);
	if (unlinkat(top.dir, links_name, AT_REMOVEDIR))
		failed(top.node, xformat("remove %s", links_name));
}

static void leave(struct node *node)
{
	struct place place = { node, node->parent ? node->parent->copy : top.dir, node->copy_name,
			       { 0 } };

	close(node->copy);
	if (!node->parent)
		remove_links();
	else if (!node->name && !unlinkat(place.dir, place.name, AT_REMOVEDIR))
		return;
	set_metadata(&place);
	note_stray(&place);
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

/* It is at the volume's root, which may be above @node. False if it is there, but closed to us. */
static bool find_store(const struct node *node)
{
	struct stat st, below = { 0 };

	for (const char *up = "."; !fstatat(node->dir, up, &st, 0); up = xformat("%s/..", up)) {
		if (st.st_dev == below.st_dev && st.st_ino == below.st_ino)
			break;
		below = st;
		store = entry_open_directory(node->dir, xformat("%s/" STORE_NAME, up));
		if (store >= 0)
			break;
		if (errno == EACCES && entry_read_link(node->dir, xformat("%s/" KEYFILE_NAME, up)))
			return false;
	}
	return true;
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

static void open_target_directory(const char *path)
{
	bool is_new = !mkdir(path, 0700);
	struct listing listing;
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
		die(STATUS_USAGE, "'%s' is in the lower tree; put the plaintext elsewhere", path);
	}
	for_each_name(name, listing)
		if (strcmp(*name, LOST_AND_FOUND) != 0)
			die(STATUS_CONFLICT, "'%s' is not empty; give a new directory", path);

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

static void cmd_recover(void)
{
	struct node *node = walk_open(operand(0));
	bool is_store_closed = !find_store(node);

	umask(077);
	sets_take_keys(true);
	if (store >= 0)
		sets_load_store(store);
	walk_examine_top(node, operand(0));
	top.node = node;
	if (S_ISDIR(node->st.st_mode))
		open_target_directory(without_final_slashes(operand(1)));
	else
		open_target_file(operand(1));
	findings_start();
	if (is_store_closed)
		found(FINDING_SKIPPED, node, NULL,
		      "its store cannot be read, so a file in mid-rekey may be garbled");
	progress_start("recovered", 0);
	walk(node, &(const struct visitor){ enter, leave });
	if (syncfs(top.dir))
		failed(node, "flush the target");
	findings_finish("recovered", recovered);
}

const struct command recover_commands[] = {
	{
		"recover", "LOWER TARGET", cmd_recover,
		"decrypt a lower tree with no token and no module",
		"LOWER is a volume, a directory in one, or one of its files; it is only read.\n"
		"TARGET is new, or an empty directory. The keys come from the domain's escrow or\n"
		"from local keys' backups. Damage is listed, and the rest is recovered; what has\n"
		"lost its name is saved as zia-lost.*. Only root keeps owners and devices.\n",
		"  zia recover /home/.alice /mnt/rescue --escrow /media/safe/escrow\n"
		"  zia recover /srv/.data /mnt/rescue --backups /media/safe/data.key\n",
		.options = SETS_OPTIONS | OPT(JSON),
	},
	{ }
};
