// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <linux/zia.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "mounts.h"

static struct libmnt_table *read_table(void)
{
	struct libmnt_table *table = mnt_new_table_from_file(MOUNT_TABLE);

	if (!table)
		die_errno("cannot read " MOUNT_TABLE);
	return table;
}

static bool is_listed(const struct mounted *list, dev_t device)
{
	while (list && list->device != device)
		list = list->next;
	return list;
}

const struct mounted *mounts_list(void)
{
	struct libmnt_iter *place = allocated(mnt_new_iter(MNT_ITER_FORWARD));
	const struct mounted *first = NULL, **end = &first;
	struct libmnt_table *table = read_table();
	struct libmnt_fs *fs;

	while (!mnt_table_next_fs(table, place, &fs)) {
		struct mounted *volume;

		if (!mnt_fs_match_fstype(fs, "zia") || strcmp(mnt_fs_get_root(fs), "/") != 0 ||
		    is_listed(first, mnt_fs_get_devno(fs)))
			continue;
		volume = xalloc(sizeof(*volume));
		volume->lower = xformat("%s", mnt_fs_get_source(fs) ?: "");
		volume->path = xformat("%s", mnt_fs_get_target(fs));
		volume->device = mnt_fs_get_devno(fs);
		*end = volume;
		end = &volume->next;
	}
	mnt_free_iter(place);
	mnt_unref_table(table);
	return first;
}

bool path_is_in_volume(const char *path)
{
	struct libmnt_table *table = read_table();
	struct libmnt_fs *fs = NULL;
	struct stat st;
	bool is_in;

	if (!stat(path, &st))
		fs = mnt_table_find_devno(table, st.st_dev, MNT_ITER_FORWARD);
	is_in = fs && mnt_fs_match_fstype(fs, "zia");
	mnt_unref_table(table);
	return is_in;
}

bool mount_is_idmapped(uint64_t id)
{
	struct libmnt_iter *place = allocated(mnt_new_iter(MNT_ITER_FORWARD));
	struct libmnt_table *table = read_table();
	bool idmapped = false;
	struct libmnt_fs *fs;

	while (!mnt_table_next_fs(table, place, &fs))
		idmapped |= (uint64_t)mnt_fs_get_id(fs) == id &&
			    !mnt_fs_get_option(fs, "idmapped", NULL, NULL);
	mnt_free_iter(place);
	mnt_unref_table(table);
	return idmapped;
}

bool mountpoint_is_in_fstab(const char *mountpoint)
{
	struct libmnt_iter *place = allocated(mnt_new_iter(MNT_ITER_FORWARD));
	struct libmnt_table *table = allocated(mnt_new_table());
	struct libmnt_cache *paths = allocated(mnt_new_cache());
	struct libmnt_fs *fs;
	bool found = false;

	mnt_table_parse_fstab(table, NULL);
	while (!found && !mnt_table_next_fs(table, place, &fs))
		found = mnt_fs_match_fstype(fs, "zia") &&
			mnt_fs_match_target(fs, mountpoint, paths);
	mnt_free_iter(place);
	mnt_unref_cache(paths);
	mnt_unref_table(table);
	return found;
}

int mounted_open(const struct mounted *volume)
{
	int fd = open(volume->path, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC);
	struct stat st;

	if (fd >= 0 && (fstat(fd, &st) || st.st_dev != volume->device)) {
		close(fd);
		errno = EXDEV;
		return -1;
	}
	return fd;
}

const char *mounted_error(void)
{
	return errno == EXDEV ? "something else is mounted over it" : strerror(errno);
}

bool mount_tell_screen(int root, bool locked)
{
	uint32_t value = locked;

	return !ioctl(root, ZIA_IOC_SCREEN_LOCK, &value);
}

bool mounts_tell_screen(bool locked)
{
	bool told_all = true;

	for (const struct mounted *volume = mounts_list(); volume; volume = volume->next) {
		int root = mounted_open(volume);

		if ((root < 0 || !mount_tell_screen(root, locked)) && errno != EPERM &&
		    errno != EACCES) {
			note("cannot reach '%s': %s", volume->path, mounted_error());
			told_all = false;
		}
		if (root >= 0)
			close(root);
	}
	return told_all;
}
