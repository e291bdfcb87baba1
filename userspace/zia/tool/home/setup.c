// SPDX-License-Identifier: GPL-2.0-or-later
/* What the system must know of a home that is a volume. */
#include <errno.h>
#include <libmount.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/report.h"
#include "home.h"
#include "zia/volume/layout.h"
#include "zia/volume/mounts.h"

#define MAX_FSTAB	(1 << 20)
#define USER_WANTS	"/etc/systemd/user/default.target.wants"
/* A failure must not stop the boot, and nobody may log in before the attempt. */
#define BOOT_OPTIONS	"nofail,x-systemd.before=systemd-user-sessions.service"

static const char *const user_units[] = { "zia-presence", "zia-logind", "zia-expiry" };

/* The volume keeps these of the file system that the home was on. */
static const struct {
	unsigned long flag;
	const char *option;
} inherited[] = {
	{ ST_NOSUID, "nosuid" }, { ST_NODEV, "nodev" }, { ST_NOEXEC, "noexec" },
	{ ST_NOATIME, "noatime" },
};

/* The first mount point in @file, or with @lowers lower tree, that is below @path. */
static const char *first_below(const char *file, const char *path, bool lowers)
{
	struct libmnt_iter *place = allocated(mnt_new_iter(MNT_ITER_FORWARD));
	struct libmnt_table *table = mnt_new_table_from_file(file);
	const char *found = NULL;
	struct libmnt_fs *fs;

	while (table && !found && !mnt_table_next_fs(table, place, &fs)) {
		const char *name = lowers ? mnt_fs_get_source(fs) : mnt_fs_get_target(fs);

		if (name && (!lowers || mnt_fs_match_fstype(fs, "zia")) &&
		    after_prefix(name, xformat("%s/", path)))
			found = xformat("%s", name);
	}
	mnt_free_iter(place);
	mnt_unref_table(table);
	return found;
}

void expect_nothing_nested(const char *path)
{
	const char *found = first_below(mnt_get_fstab_path(), path, true);

	if (found)
		die(STATUS_CONFLICT, "the lower tree '%s' could not be mounted from inside a volume; "
		    "move it out of the home, and mend its line in fstab", found);
	found = first_below(MOUNT_TABLE, path, false);
	if (found)
		die(STATUS_CONFLICT, "something is mounted on '%s'; unmount it first", found);
}

static char *fstab_read(void)
{
	struct bytes text = bytes_of_string("");

	errno = -file_read(mnt_get_fstab_path(), MAX_FSTAB, &text);
	if (errno && errno != ENOENT)
		die_errno("cannot read %s", mnt_get_fstab_path());
	return xformat("%s", errno ? "" : (const char *)text.data);
}

static void fstab_write(const char *text)
{
	const char *path = realpath(mnt_get_fstab_path(), xalloc(PATH_MAX)) ?: mnt_get_fstab_path();
	struct stat st = { .st_mode = 0644 };

	stat(path, &st);
	file_replace(path, bytes_of_string(text), st.st_mode & ACCESSPERMS);
}

static void tell_systemd(void)
{
	if (!access("/run/systemd/system", F_OK))
		run_program((const char *const[]){ "systemctl", "daemon-reload", NULL });
}

static const char *as_field(const char *path)
{
	char *mangled = allocated(mnt_mangle(path));
	const char *field = xformat("%s", mangled);

	free(mangled);
	return field;
}

const char *setup_add_mount(const char *lower, const char *path)
{
	const char *text = fstab_read(), *options = BOOT_OPTIONS;
	struct statvfs fs;

	if (statvfs(lower, &fs))
		die_errno("cannot examine '%s'", lower);
	for_each_row(row, inherited)
		if (fs.f_flag & row->flag)
			options = xformat("%s,%s", row->option, options);
	if (!mountpoint_is_in_fstab(path))
		fstab_write(xformat("%s%s%s %s zia %s 0 0\n", text,
				    *text && text[strlen(text) - 1] != '\n' ? "\n" : "",
				    as_field(lower), as_field(path), options));
	tell_systemd();
	return options;
}

static bool mounts_volume_on(char *line, const char *path)
{
	struct libmnt_table *table = allocated(mnt_new_table());
	struct libmnt_cache *paths = allocated(mnt_new_cache());
	FILE *stream = allocated(fmemopen(line, strlen(line), "r"));
	struct libmnt_fs *fs;
	bool does = !mnt_table_parse_stream(table, stream, "fstab") &&
		    !mnt_table_first_fs(table, &fs) && mnt_fs_match_fstype(fs, "zia") &&
		    mnt_fs_match_target(fs, path, paths);

	fclose(stream);
	mnt_unref_cache(paths);
	mnt_unref_table(table);
	return does;
}

/* The other lines stay as they were written. */
void setup_remove_mount(const char *path)
{
	const char *rest = fstab_read();
	char *kept = xalloc(strlen(rest)), *end = kept;

	while (*rest) {
		size_t len = strcspn(rest, "\n");
		char *line = xformat("%.*s", (int)(len + !!rest[len]), rest);

		if (!mounts_volume_on(line, path))
			end = stpcpy(end, line);
		rest += strlen(line);
	}
	if (mountpoint_is_in_fstab(path))
		fstab_write(kept);
	tell_systemd();
}

/* As 'systemctl --global enable'. They do nothing for a user who has no token. */
void setup_user_units(void)
{
	folder_make(USER_WANTS, 0755);
	for_each_row(unit, user_units)
		if (symlink(xformat(USER_UNIT_DIR "/%s.service", *unit),
			    xformat(USER_WANTS "/%s.service", *unit)) && errno != EEXIST)
			die_errno("cannot enable %s.service", *unit);
}
