// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A move works in a folder beside the home, which only root can enter. What that holds says how
 * far it has come, so it can be killed at any moment, and run again:
 *
 *   new            The home is as it was, and in use. The copy is being made and verified.
 *   new and old    The home's tree has been taken away. The copy catches up with it.
 *   old            The copy is in its place. The mount is being set up.
 *
 * Then the folder is renamed, and kept until its removal is agreed to.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/zia.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/file.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "home.h"
#include "zia/shared/terms.h"
#include "zia/tool/backing.h"
#include "zia/tool/init.h"
#include "zia/tool/mount.h"
#include "zia/tool/mountpoint.h"
#include "zia/tool/pin.h"
#include "zia/tool/recovery.h"
#include "zia/volume/entries.h"
#include "zia/volume/mounts.h"

#define MAX_PASSES	3
#define MIB		(1024 * 1024)
#define SPARE_BYTES	(4 * MIB)

struct move {
	const struct home *home;
	bool inward;
	const char *work, *new, *old;
};

static bool exists(const char *path)
{
	return entry_exists(AT_FDCWD, path);
}

/* For /home/alice, /home/.alice and then @suffix. */
static const char *beside_home(const struct home *home, const char *suffix)
{
	const char *name = strrchr(home->path, '/') + 1;

	return xformat("%.*s.%s%s", (int)(name - home->path), home->path, name, suffix);
}

static struct move move_of(const struct home *home, bool inward)
{
	const char *work = beside_home(home, inward ? ".moving-in" : ".moving-out");
	struct stat st;

	if (!lstat(work, &st) && (!S_ISDIR(st.st_mode) || st.st_uid || st.st_mode & 0077))
		die(STATUS_CONFLICT, "'%s' is in the way; rename it", work);
	return (struct move){
		home, inward, work, xformat("%s/new", work), xformat("%s/" MOVE_OLD, work),
	};
}

static struct move move_begin(const struct home *home, bool inward)
{
	struct move other = move_of(home, !inward);

	if (exists(other.old))
		die(STATUS_CONFLICT, "a move the other way is almost done; "
		    "first run 'zia home %s %s' again", inward ? "disable" : "enable", home->user);
	if (exists(other.work))
		folder_remove(other.work);
	return move_of(home, inward);
}

static void rename_durably(const char *from, const char *to)
{
	if (rename(from, to))
		die_errno("cannot move '%s' to '%s'", from, to);
	sync_directory_of(to);
	sync_directory_of(from);
}

static void expect_room(const struct move *move)
{
	struct usage needed = survey_usage(VIEW_SOURCE, move->inward), done = { 0 };
	uint64_t free_bytes;
	struct statvfs fs;

	if (exists(move->new))
		done = survey_usage(move->new, false);
	if (statvfs(directory_of(move->work), &fs))
		die_errno("cannot examine '%s'", directory_of(move->work));
	free_bytes = (uint64_t)fs.f_bavail * fs.f_frsize + done.bytes;
	if (needed.bytes + SPARE_BYTES > free_bytes)
		die(STATUS_SYSTEM, "there is no room for a copy of the home: it needs %" PRIu64
		    " MiB of space, and %" PRIu64 " MiB are free; nothing has changed",
		    (needed.bytes + SPARE_BYTES) / MIB + 1, free_bytes / MIB);
	if (fs.f_files && needed.objects > fs.f_favail + done.objects)
		die(STATUS_SYSTEM, "there is no room for a copy of the home: it needs %" PRIu64
		    " inodes; nothing has changed", needed.objects);
	printf("Copying about %" PRIu64 " objects and %" PRIu64 " MiB.\n", needed.objects,
	       needed.bytes / MIB + 1);
}

/* A KEK set comes from the token of whoever asks. */
static void make_volume(const struct move *move)
{
	int root = entry_open_directory(AT_FDCWD, move->new);
	const char *fault;
	struct keyset set;

	if (root < 0 || fchown(root, move->home->uid, -1))
		die_errno("cannot make '%s'", move->new);
	fault = entry_exists(root, ZIA_STORE) ? NULL : backing_fault_for_volume(root);
	if (fault) {
		folder_remove(move->work);
		die(STATUS_BAD_INPUT, "'%s' cannot hold a volume: %s", directory_of(move->work),
		    fault);
	}
	if (seteuid(move->home->uid))
		die_errno("cannot act for %s", move->home->user);
	set = keyset_from_options();
	volume_create(root, move->new, &set);
	if (seteuid(0))
		die_errno("cannot become root again");
	close(root);
}

/* The copy is read back through a new mount, which has nothing cached. */
static const char *copy_and_compare(const struct move *move, bool by_contents)
{
	view_show(VIEW_COPY, move->new, move->inward);
	views_copy(by_contents);
	puts("Verifying the copy.");
	view_show(VIEW_COPY, move->new, move->inward);
	return views_compare();
}

static void copy_and_take(const struct move *move, const char *tree)
{
	const char *difference;
	int outside, passes = 0;

	expect_nothing_nested(move->home->path);
	expect_no_writers(move->home->path);
	outside = views_open();
	view_show(VIEW_SOURCE, tree, !move->inward);
	expect_room(move);
	folder_make(move->work, 0700);
	folder_make(move->new, 0700);
	if (move->inward && !exists(xformat("%s/" ZIA_KEYFILE, move->new)))
		make_volume(move);

	while ((difference = copy_and_compare(move, passes)))
		if (++passes == MAX_PASSES)
			die(STATUS_CONFLICT, "'%s' keeps changing, or cannot be copied as it is; "
			    "end what uses it, and run this again", difference);
	namespace_leave(outside);
	expect_no_writers(move->home->path);
	rename_durably(tree, move->old);
}

/* Flags come last, since an immutable file could not be brought up to date. */
static void catch_up(const struct move *move)
{
	const char *stamp = xformat("%s/" MOVE_STAMP, move->work);
	int outside = views_open();

	view_show(VIEW_SOURCE, move->old, !move->inward);
	view_show(VIEW_COPY, move->new, move->inward);
	if (exists(stamp))
		survey_clear_flags(VIEW_COPY);
	view_sync(VIEW_SOURCE);
	file_replace(stamp, bytes_of_string(""), 0600);
	views_copy(false);
	survey_copy_flags(VIEW_SOURCE, VIEW_COPY);
	view_sync(VIEW_COPY);
	namespace_leave(outside);
}

static const struct mounted *volume_on(const char *path)
{
	const struct mounted *volume = mounts_list();

	while (volume && strcmp(volume->path, path) != 0)
		volume = volume->next;
	return volume;
}

static bool is_mount_root(const char *path)
{
	struct statx st;

	if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, 0, &st))
		die_errno("cannot examine '%s'", path);
	return st.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

static void expect_fit_to_enter(const struct home *home, const char *lower)
{
	const char *token = xformat("%s/.local/state/zia-token", home->path);
	struct ncr_token_status status;
	struct stat st;

	if (path_is_in_volume(home->path) || mountpoint_is_in_fstab(home->path))
		die(STATUS_CONFLICT, "'%s' is in a volume already, or fstab mounts one there",
		    home->path);
	if (is_mount_root(home->path))
		die(STATUS_CONFLICT, "'%s' is a file system of its own, and cannot be moved aside; "
		    "mount that elsewhere, and make the home a directory in it", home->path);
	if (stat(home->path, &st) || !S_ISDIR(st.st_mode) || st.st_uid != home->uid)
		die(STATUS_REFUSED, "'%s' is not a directory that %s owns", home->path, home->user);
	if (exists(lower))
		die(STATUS_CONFLICT, "'%s' is in the way of the lower tree; rename it", lower);
	if (exists(xformat("%s/state", token)))
		die(STATUS_CONFLICT, "the token in '%s' would be locked into the home; move it out, "
		    "and name it with $ZIA_TOKEN", token);
	if (!token_best(kernel(), home->uid, 0, &status))
		die(STATUS_NOT_READY, "%s has no token; pair one with 'zia pair'", home->user);
	if (status.now.state != NCR_TOKEN_PRESENT)
		die(STATUS_NOT_READY, "the token of %s is needed: %s", home->user,
		    token_state_text(&status.now));
}

static void finish_inward(const struct move *move, const char *lower)
{
	const struct home *home = move->home;
	const char *options;

	folder_make(home->path, 0755);
	if (exists(move->new)) {
		catch_up(move);
		rename_durably(move->new, lower);
	}
	if (!volume_on(home->path))
		pin_forget(lower);
	options = setup_add_mount(lower, home->path);
	if (!volume_on(home->path))
		mount_volume(lower, home->path, options);
	setup_user_units();
	kept_add(move->work, beside_home(home, ".plain-"));
	printf("The home of %s is a volume now. Log out and in again to use it.\n", home->user);
	if (!recovery_escrow())
		puts("For the recovery code to work here, copy the domain's escrow to /etc/zia.");
}

void home_move_in(const struct home *home)
{
	const struct move move = move_begin(home, true);
	const char *lower = beside_home(home, "");

	if (!exists(move.old) && volume_on(home->path)) {
		printf("The home of %s is a volume already.\n", home->user);
	} else if (!exists(move.old)) {
		expect_fit_to_enter(home, lower);
		copy_and_take(&move, home->path);
	}
	if (exists(move.old))
		finish_inward(&move, lower);
	kept_offer_removal(beside_home(home, ".plain-"), "The unencrypted original");
}

static void expect_fit_to_leave(const struct mounted *volume)
{
	int root = mounted_open(volume);
	struct zia_directory_info info;
	struct stat lower, parent;

	if (root < 0 || ioctl(root, ZIA_IOC_DIRECTORY, &info))
		die(STATUS_SYSTEM, "cannot open '%s': %s", volume->path, mounted_error());
	close(root);
	if (info.set.flags & ZIA_SET_LOCAL || stat(volume->lower, &lower) ||
	    stat(directory_of(volume->path), &parent) || lower.st_dev != parent.st_dev ||
	    is_mount_root(volume->lower))
		die(STATUS_REFUSED, "'%s' has a local key, or its lower tree is on another file "
		    "system; copy it out with 'rsync -aHAX'", volume->path);
}

static void finish_outward(const struct move *move)
{
	const struct home *home = move->home;

	setup_remove_mount(home->path);
	while (volume_on(home->path))
		if (umount2(home->path, MNT_DETACH | UMOUNT_NOFOLLOW))
			die_errno("cannot unmount '%s'", home->path);
	if (exists(move->new)) {
		catch_up(move);
		mountpoint_unseal(home->path);
		if (rmdir(home->path) && errno == ENOTEMPTY) {
			rename_durably(home->path, beside_home(home, ".underneath"));
			note("what lay under the mount is now in '%s'",
			     beside_home(home, ".underneath"));
		}
		rename_durably(move->new, home->path);
	}
	kept_add(move->work, beside_home(home, ".encrypted-"));
	printf("The home of %s is a plain directory now. Log out and in again to use it.\n",
	       home->user);
}

void home_move_out(const struct home *home)
{
	const struct move move = move_begin(home, false);
	const struct mounted *volume = exists(move.old) ? NULL : volume_on(home->path);

	if (volume) {
		expect_fit_to_leave(volume);
		copy_and_take(&move, volume->lower);
	}
	if (exists(move.old))
		finish_outward(&move);
	else if (mountpoint_is_in_fstab(home->path))
		die(STATUS_NOT_READY, "the home is not mounted; run 'mount %s' first", home->path);
	else
		printf("The home of %s is not a volume.\n", home->user);
	kept_offer_removal(beside_home(home, ".encrypted-"), "The encrypted copy");
}
