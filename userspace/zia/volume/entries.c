// SPDX-License-Identifier: GPL-2.0-or-later
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/output.h"
#include "entries.h"

static int is_real(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

struct listing entries_list(int dir)
{
	struct listing listing = { 0 };
	struct dirent **found;
	int count = scandirat(dir, ".", &found, is_real, by_name);

	if (count < 0)
		return listing;
	listing.names = xalloc((count + 1UL) * sizeof(*listing.names));
	for (int i = 0; i < count; i++) {
		listing.names[listing.count++] = xformat("%s", found[i]->d_name);
		free(found[i]);
	}
	free(found);
	return listing;
}

bool entry_exists(int dir, const char *name)
{
	struct stat st;

	return !fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) || errno != ENOENT;
}

/* Leaves the access time alone, if the caller may ask for that. */
static int open_quietly(int dir, const char *name, int flags)
{
	int fd = openat(dir, name, flags | O_NOFOLLOW | O_CLOEXEC | O_NOATIME);

	return fd < 0 && errno == EPERM ? openat(dir, name, flags | O_NOFOLLOW | O_CLOEXEC) : fd;
}

int entry_open_directory(int dir, const char *name)
{
	return open_quietly(dir, name, O_RDONLY | O_DIRECTORY);
}

int entry_open_file(int dir, const char *name)
{
	struct stat st;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW))
		return -1;
	if (!S_ISREG(st.st_mode)) {
		errno = EINVAL;
		return -1;
	}
	return open_quietly(dir, name, O_RDONLY | O_NONBLOCK | O_NOCTTY);
}

const char *entry_read_link(int dir, const char *name)
{
	char target[PATH_MAX];
	ssize_t len = readlinkat(dir, name, target, sizeof(target));

	return len < 0 ? NULL : xformat("%.*s", (int)len, target);
}

static bool entries_discard(int dir, const char *draft)
{
	int error = errno;

	unlinkat(dir, draft, 0);
	errno = error;
	return false;
}

static bool entries_publish(int dir, const char *draft, const char *name)
{
	return renameat(dir, draft, dir, name) ? entries_discard(dir, draft) : !fsync(dir);
}

bool entry_write_keyfile(int dir, struct bytes keyfile)
{
	unlinkat(dir, ZIA_TEMPORARY, 0);
	return !symlinkat(b64_encode(keyfile), dir, ZIA_TEMPORARY) &&
	       entries_publish(dir, ZIA_TEMPORARY, ZIA_KEYFILE);
}

/* What root makes in a user's volume is that user's, so that the user can copy and repair it. */
static bool match_owner(int fd, int dir, mode_t mode)
{
	struct stat st;

	if (!geteuid() && (fstat(dir, &st) || fchown(fd, st.st_uid, st.st_gid)))
		return false;
	return !fchmod(fd, mode);
}

bool entry_write_descriptor(int store, const char *name, struct bytes descriptor)
{
	bool written;
	int fd;

	unlinkat(store, ZIA_STORE_TEMPORARY, 0);
	fd = openat(store, ZIA_STORE_TEMPORARY, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd < 0)
		return false;
	written = match_owner(fd, store, 0644) && write_all(fd, descriptor) && !fsync(fd);
	if (close(fd) || !written)
		return entries_discard(store, ZIA_STORE_TEMPORARY);
	return entries_publish(store, ZIA_STORE_TEMPORARY, name);
}

int entry_make_store(int root)
{
	int store;

	if (mkdirat(root, ZIA_STORE, 0755) && errno != EEXIST)
		return -1;
	store = entry_open_directory(root, ZIA_STORE);
	if (store >= 0 && (!match_owner(store, root, 0755) || fsync(root))) {
		close(store);
		return -1;
	}
	return store;
}
