// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Copies a lower tree as it is. Encrypted names are long, so that a path soon passes PATH_MAX:
 * every call here takes one name, in a directory that is held open.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "backing.h"
#include "commands.h"
#include "common/memory.h"
#include "common/progress.h"
#include "common/report.h"
#include "target.h"
#include "zia/volume/contents.h"
#include "zia/volume/findings.h"
#include "zia/volume/mounts.h"
#include "zia/volume/walk.h"

#define MAX_TRIES 10

/* What has been removed meanwhile needs no copy. */
static void backup_unreadable(const struct node *node)
{
	if (errno != ENOENT)
		found(errno == EACCES ? FINDING_SKIPPED : FINDING_DAMAGED, node, NULL,
		      "it cannot be read: %s", strerror(errno));
}

static void copy_attributes(struct place *place)
{
	walk_raw_attributes(place->node, target_set_attribute, place);
}

/*
 * The header goes last, since its mark then covers all that has changed meanwhile. False if the
 * file was emptied: it has a new key, and its later blocks would be noise.
 */
static bool renew_header(int in, int out)
{
	struct header *headers = xalloc(2 * sizeof(*headers));
	ssize_t len = pread(in, headers, sizeof(*headers), 0);

	if (len < 0 || pread(out, headers + 1, sizeof(*headers), 0) < 0 ||
	    !memcmp(headers, headers + 1, sizeof(*headers)))
		return true;
	return !memcmp(headers, headers + 1, sizeof(headers->head)) &&
	       pwrite(out, headers, len, 0) == len;
}

static bool copy_blocks(const struct node *node, int out)
{
	uint64_t damaged = findings_count(FINDING_DAMAGED);
	struct node now = *node;

	for (int tries = 0; tries < MAX_TRIES; tries++) {
		/* A block that cannot be read has been reported, and the rest is worth having. */
		if (!contents_copy(&now, out))
			return findings_count(FINDING_DAMAGED) > damaged;
		if (renew_header(now.fd, out))
			return true;
		if (ftruncate(out, 0) || fstat(now.fd, &now.st))
			return false;
	}
	errno = EBUSY;
	return false;
}

static const struct filler filler = { copy_blocks, copy_attributes };

/* A file may have been replaced or have grown since its name was looked at. */
static bool open_source(struct node *node)
{
	if (fstatat(node->dir, node->lower, &node->st, AT_SYMLINK_NOFOLLOW))
		return false;
	if (S_ISLNK(node->st.st_mode))
		return (node->target = entry_read_link(node->dir, node->lower));
	if (S_ISREG(node->st.st_mode))
		node->fd = entry_open_file(node->dir, node->lower);
	else if (S_ISDIR(node->st.st_mode))
		node->fd = entry_open_directory(node->dir, node->lower);
	else
		return true;
	if (node->fd < 0 || fstat(node->fd, &node->st))
		return false;
	if (S_ISDIR(node->st.st_mode))
		node->listing = entries_list(node->fd);
	return S_ISREG(node->st.st_mode) || node->listing.names;
}

static void copy_entry(struct node *dir, const char *name);

static void copy_directory(struct node *node, struct place *place)
{
	if (node->depth > MAX_DEPTH) {
		found(FINDING_SKIPPED, node, NULL, "it lies too deep; move it up");
		return;
	}
	node->copy = target_make_directory(place);
	if (node->copy < 0)
		return;
	for_each_name(name, node->listing)
		copy_entry(node, *name);
	close(node->copy);
	target_set_metadata(place);
}

static void copy_entry(struct node *dir, const char *name)
{
	const void *mark = memory_mark();
	struct node node = { dir, dir->depth + 1, dir->fd, name, .fd = -1, .copy = -1 };
	struct place place = { &node, dir->copy, name, { 0 } };

	progress_add(1, 0);
	if (!open_source(&node))
		backup_unreadable(&node);
	else if (S_ISDIR(node.st.st_mode))
		copy_directory(&node, &place);
	else
		target_make_object(&place);
	if (node.fd >= 0)
		close(node.fd);
	memory_release(mark);
}

/*
 * The store goes first, since opening a file may end its redo file. The keyfile goes last, so
 * that a copy which was cut short does not mount.
 */
static void copy_root(struct node *root)
{
	copy_entry(root, ZIA_STORE);
	for_each_name(name, root->listing)
		if (strcmp(*name, ZIA_STORE) != 0 && strcmp(*name, ZIA_KEYFILE) != 0 &&
		    strcmp(*name, LOST_AND_FOUND) != 0)
			copy_entry(root, *name);
	if (syncfs(root->copy))
		die_errno("cannot flush the copy, which is incomplete");
	copy_entry(root, ZIA_KEYFILE);
}

/* Each step of a rekey, and each seal, takes a shared lock. This lasts until the program ends. */
static void hold_off_rekeys(const struct node *root, const char *path)
{
	int dir = entry_open_directory(root->dir, ".");

	if (dir >= 0 && !flock(dir, LOCK_EX | LOCK_NB))
		return;
	if (errno == EWOULDBLOCK)
		note("waiting for other work on '%s'", path);
	/* NFS takes this lock only from a writer. The module does not write there. */
	if (dir < 0 || (flock(dir, LOCK_EX) && errno != EBADF))
		die_errno("cannot lock '%s'", path);
}

/* What was written through a mapping is not in the lower tree yet, and files are not sealed. */
static void flush_mounts(void)
{
	for (const struct mounted *volume = mounts_list(); volume; volume = volume->next) {
		int root = mounted_open(volume);

		if (root < 0)
			continue;
		if (syncfs(root))
			note("cannot sync '%s': %s", volume->path, strerror(errno));
		close(root);
	}
}

static void cmd_backup(void)
{
	struct node *root = walk_open(operand(0));
	struct place top;

	if (!S_ISDIR(root->st.st_mode) || !entry_exists(root->dir, ZIA_STORE))
		die(STATUS_BAD_INPUT, "'%s' is not the root of a lower tree; see 'zia status'",
		    operand(0));
	umask(077);
	flush_mounts();
	hold_off_rekeys(root, operand(0));
	if (!open_source(root))
		die_errno("cannot read '%s'", operand(0));
	top = target_open(root, operand(1), &filler, backing_fault_for_copy);
	root->copy = top.dir;
	findings_start(option(OPT_JSON));
	progress_start("copied", 0);
	copy_root(root);
	target_set_metadata(&top);
	findings_finish("copied", target_finish());
}

const struct command backup_commands[] = {
	{
		"backup", "LOWER TARGET", cmd_backup,
		"copy a lower tree, still encrypted",
		"TARGET is new, or an empty directory, and becomes a volume like LOWER. This\n"
		"needs no token and no module. LOWER may be mounted, and a rekey of it waits\n"
		"meanwhile. To restore a copy, copy it back. Only root keeps owners and devices.\n",
		"  zia backup ~/.private /media/safe/private\n"
		"  zia backup /media/safe/private ~/.restored\n",
		.options = OPT(JSON),
	},
	{ }
};
