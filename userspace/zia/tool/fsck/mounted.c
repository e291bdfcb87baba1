// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks a volume by having the module open everything in it. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/progress.h"
#include "fsck.h"
#include "zia/tool/options.h"

#define CHUNK_SIZE (64L * ZIA_BLOCK_SIZE)

/* Reports errno, unless the object has merely gone. */
static void report_mounted(const struct node *node, const char *what)
{
	if (errno != ENOENT && errno != ENODATA)
		found_at(errno == EIO || errno == EUCLEAN ? FINDING_DAMAGED : FINDING_SKIPPED,
			 node_path(node), NULL,
			 xformat("cannot read %s: %s", what, strerror(errno)));
}

static void check_attributes(const struct node *node)
{
	static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
	ssize_t len = fchdir(node->dir) ? -1 : llistxattr(node->name, names, sizeof(names));

	if (len < 0 && errno != EOPNOTSUPP)
		report_mounted(node, "its attributes");
	for (const char *name = names; name < names + len; name += strlen(name) + 1) {
		ssize_t size = lgetxattr(node->name, name, value, sizeof(value));

		if (size < 0)
			report_mounted(node, xformat("its attribute %s", name));
		else
			explicit_bzero(value, size);
	}
}

static void report_range(const struct node *node, off_t start, off_t end)
{
	if (start < end)
		found_at(FINDING_DAMAGED, node_path(node), NULL,
			 xformat("its bytes %jd to %jd are damaged", (intmax_t)start,
				 (intmax_t)end - 1));
}

/* The module checks the holes as it skips them. False, with errno set, if it cannot go on. */
static bool read_contents(const struct node *node)
{
	uint8_t *chunk = xalloc(CHUNK_SIZE);
	off_t at = 0, damaged = 0, damaged_end = 0;
	struct stat st;

	/* What is cached was checked when it was read, and says nothing of the disk. */
	posix_fadvise(node->fd, 0, 0, POSIX_FADV_DONTNEED);
	while (!fstat(node->fd, &st) && at < st.st_size) {
		off_t data = lseek(node->fd, at, SEEK_DATA);
		ssize_t got;

		if (data < 0 && errno == ENXIO)
			break;
		at = MAX(at, data);
		got = pread(node->fd, chunk, CHUNK_SIZE, at);
		if (got < 0 && errno != EIO)
			return false;
		if (got < 0) {
			got = MIN(ZIA_BLOCK_SIZE, st.st_size - at);
			if (at != damaged_end) {
				report_range(node, damaged, damaged_end);
				damaged = at;
			}
			damaged_end = at + got;
		}
		progress_add(0, got);
		at += got;
	}
	report_range(node, damaged, damaged_end);
	return true;
}

static bool try_file(struct node *node)
{
	node->fd = entry_open_file(node->dir, node->name);
	if (node->fd < 0)
		return false;
	return option(OPT_CONTENTS) ? read_contents(node) : read(node->fd, xalloc(1), 1) >= 0;
}

/* False, with errno set, if it cannot be read. */
static bool try_object(struct node *node)
{
	if (S_ISLNK(node->st.st_mode))
		return entry_read_link(node->dir, node->name);
	if (S_ISREG(node->st.st_mode))
		return try_file(node);
	if (!S_ISDIR(node->st.st_mode))
		return true;
	errno = ELOOP;
	if (node->depth <= MAX_DEPTH)
		node->fd = entry_open_directory(node->dir, node->name);
	if (node->fd >= 0)
		node->listing = entries_list(node->fd);
	return node->listing.names;
}

static uint64_t check_entry(struct node *parent, int dir, const char *name)
{
	const void *mark = memory_mark();
	struct node *node = xalloc(sizeof(*node));
	uint64_t count = 1;
	bool exists;

	*node = (struct node){ parent, parent ? parent->depth + 1 : 0, dir, .name = name,
			       .fd = -1 };
	progress_add(1, 0);
	exists = !fstatat(dir, name, &node->st, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT);
	if (exists && parent && node->st.st_dev != parent->st.st_dev)
		found_at(FINDING_SKIPPED, node_path(node), NULL, "something is mounted on it");
	else if (!exists || !try_object(node))
		report_mounted(node, "it");
	else
		check_attributes(node);
	for_each_name(entry, node->listing)
		count += check_entry(node, node->fd, *entry);
	if (node->fd >= 0)
		close(node->fd);
	memory_release(mark);
	return count;
}

uint64_t check_mounted(int dir)
{
	return check_entry(NULL, dir, ".");
}
