// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/zia.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/progress.h"
#include "common/report.h"
#include "fsck.h"
#include "zia/tool/commands.h"
#include "zia/tool/offline-keys.h"
#include "zia/volume/mounts.h"
#include "zia/volume/walk.h"

bool may_mend(const struct node *node, const char *entry, const char *problem)
{
	if (!option(OPT_REPAIR))
		found(FINDING_REPAIRABLE, node, entry, "%s", problem);
	return option(OPT_REPAIR);
}

void mended(bool done, const struct node *node, const char *entry, const char *problem,
	    const char *remedy)
{
	if (done)
		found(FINDING_REPAIRED, node, entry, "%s; %s", problem, remedy);
	else
		found(FINDING_FAILED, node, entry, "%s, and the repair failed: %s", problem,
		      strerror(errno));
}

void remove_leftover(const struct node *node, int dir, const char *name, const char *shown,
		     mode_t type)
{
	const char *problem = "an interrupted operation left it";
	struct stat st;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW))
		return;
	if ((st.st_mode & S_IFMT) != type)
		found(FINDING_DAMAGED, node, shown, "it has a name that zia needs; move it away");
	else if (may_mend(node, shown, problem))
		mended(!unlinkat(dir, name, 0), node, shown, problem, "it is removed");
}

static bool is_volume(int dir)
{
	return entry_exists(dir, ZIA_STORE) || entry_exists(dir, ZIA_KEYFILE);
}

static const struct mounted *mounted_from(const struct stat *root)
{
	struct stat st;

	for (const struct mounted *volume = mounts_list(); volume; volume = volume->next) {
		if (*volume->lower == '/' && !stat(volume->lower, &st) &&
		    st.st_dev == root->st_dev && st.st_ino == root->st_ino)
			return volume;
	}
	return NULL;
}

/* Its store may be lost. But a directory inside a volume must not get a store of its own. */
static void expect_root(const struct node *root, const char *path)
{
	int parent;

	if (!S_ISDIR(root->st.st_mode) || !is_volume(root->dir))
		die(STATUS_BAD_INPUT, "'%s' is not a volume; give a lower tree or a mount point",
		    path);
	parent = openat(root->dir, "..", O_PATH | O_CLOEXEC);
	if (!entry_exists(root->dir, ZIA_STORE) && entry_read_link(parent, ZIA_KEYFILE))
		die(STATUS_BAD_INPUT, "'%s' is inside a volume; give the volume's root", path);
	close(parent);
}

/* A mount holds a shared lock on the store, in whatever name space. Ours lasts until the exit. */
static void lock_for_repair(const struct node *root, const char *path)
{
	int store = entry_open_directory(root->dir, ZIA_STORE);

	if (flock(root->fd, LOCK_EX | LOCK_NB))
		die(STATUS_CONFLICT, "another zia is at work on '%s'; wait for it", path);
	if (store >= 0 && flock(store, LOCK_EX | LOCK_NB))
		die(STATUS_CONFLICT, "'%s' is mounted, perhaps in a sandbox or a container; "
		    "unmount it to repair it", path);
}

static noreturn void fsck_lower(const char *path)
{
	struct node *root = walk_open(path);
	const struct mounted *volume = mounted_from(&root->st);
	uint64_t objects;

	expect_root(root, path);
	if (volume && option(OPT_REPAIR))
		die(STATUS_CONFLICT, "'%s' is mounted on '%s'; unmount it to repair it", path,
		    volume->path);
	offline_keys_take(option(OPT_CONTENTS));
	walk_examine_top(root, path);
	if (option(OPT_REPAIR))
		lock_for_repair(root, path);
	findings_start(option(OPT_JSON));
	progress_start("checked", 0);
	objects = check_lower(root, volume);
	if (option(OPT_REPAIR) && syncfs(root->fd))
		found(FINDING_FAILED, root, NULL, "cannot flush the repairs: %s", strerror(errno));
	findings_finish(sets_have_keys() ? "checked" : "checked without keys", objects);
}

/* The lower tree of the mount whose root is @dir, if the caller can reach it. */
static struct node *lower_of(int dir)
{
	struct stat st, root, lower;

	for (const struct mounted *volume = mounts_list(); volume; volume = volume->next)
		if (!fstat(dir, &st) && st.st_dev == volume->device && *volume->lower == '/' &&
		    !stat(volume->path, &root) && root.st_ino == st.st_ino &&
		    !stat(volume->lower, &lower) && lower.st_dev != st.st_dev &&
		    !access(xformat("%s/" ZIA_STORE, volume->lower), R_OK) &&
		    !access(volume->lower, R_OK))
			return walk_open(volume->lower);
	return NULL;
}

static noreturn void fsck_mounted(const char *path)
{
	int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct zia_directory_info info = { 0 };
	uint64_t objects, stored;
	struct node *root;

	options_check("fsck of a mounted volume", OFFLINE_KEY_OPTIONS | OPT(REPAIR), 0);
	if (dir < 0 || ioctl(dir, ZIA_IOC_DIRECTORY, &info))
		die_errno("cannot open '%s'", path);
	if (info.set.access != ZIA_ACCESS_GRANTED)
		die(info.set.access == ZIA_ACCESS_AWAY ? STATUS_NOT_READY : STATUS_REFUSED,
		    "'%s' is locked to you; see 'zia status', or check its lower tree", path);
	root = lower_of(dir);
	if (root)
		walk_examine_top(root, path);
	findings_start(option(OPT_JSON));
	progress_start("checked", 0);
	objects = check_mounted(dir);
	if (option(OPT_CONTENTS) &&
	    info.set.descriptor[ZIA_SET_VERSION_OFFSET] < ZIA_TAGGED_VERSION)
		found_at(FINDING_SKIPPED, ".", NULL, NO_TAGS);
	if (!root) {
		found_at(FINDING_NOTE, ".", NULL, "its lower tree is out of reach, and unchecked");
		findings_finish("checked", objects);
	}
	progress_start("checked the ciphertext of", objects);
	stored = check_lower(root, true);
	if (stored > objects && !findings_count(FINDING_DAMAGED) &&
	    !findings_count(FINDING_SKIPPED))
		found(FINDING_DAMAGED, root, NULL,
		      "the mount does not show %" PRIu64 " of the lower "
		      "tree's objects; unless it was in use, their names are damaged",
		      stored - objects);
	findings_finish("checked", objects);
}

static void cmd_fsck(void)
{
	if (path_is_in_volume(operand(0)))
		fsck_mounted(operand(0));
	fsck_lower(operand(0));
}

const struct command fsck_commands[] = {
	{
		"fsck", "VOLUME", cmd_fsck,
		"check a volume, and repair what a crash left",
		"VOLUME is a lower tree or a mount point. Without keys only the structure is\n"
		"checked. With them, or through a mount, every name, header, target and\n"
		"attribute is too, and with --contents every byte of every file. --repair needs\n"
		"the volume unmounted, and destroys no data.\n"
		"It exits with 0 if all is well now, 1 if something is damaged or repairable, 7\n"
		"if a part was skipped, and 8 if a repair failed.\n",
		"  zia fsck /home/alice --contents\n"
		"  zia fsck /home/.alice --repair\n"
		"  zia fsck /srv/.data --repair --backups /media/safe/data.key\n",
		.options = OFFLINE_KEY_OPTIONS | OPT(CONTENTS) | OPT(REPAIR) | OPT(JSON),
	},
	{ }
};
