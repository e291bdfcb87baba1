// SPDX-License-Identifier: LGPL-2.1-or-later
/* Directories, reached one name at a time and never through a symbolic link. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "private.h"

#define MAX_DEPTH 8

void close_quietly(int fd)
{
	int saved = errno;

	if (fd >= 0)
		close(fd);
	errno = saved;
}

int dir_open(int parent, const char *name)
{
	return openat(parent, name, O_RDONLY | O_DIRECTORY | SAFE_OPEN);
}

int dir_make_temporary(int parent, char name[TEMP_NAME_SIZE], mode_t mode)
{
	if (name_temporary(name) || mkdirat(parent, name, mode) || fchmodat(parent, name, mode, 0))
		return -1;
	return dir_open(parent, name);
}

static int move_in(int scratch, const char *temporary, int parent, const char *name)
{
	if (!renameat2(scratch, temporary, parent, name, RENAME_NOREPLACE))
		return 0;
	return errno == EINVAL ? renameat(scratch, temporary, parent, name) : -1;
}

int dir_ensure(int parent, const char *name, mode_t mode, int scratch)
{
	char temporary[TEMP_NAME_SIZE] = "";
	int fd = dir_open(parent, name);
	int error;

	if (fd >= 0 || errno != ENOENT)
		return fd;
	fd = dir_make_temporary(scratch, temporary, mode);
	if (fd >= 0 && !move_in(scratch, temporary, parent, name) && !fsync(parent))
		return fd;
	error = errno;
	close_quietly(fd);
	unlinkat(scratch, temporary, AT_REMOVEDIR);
	errno = error;
	return error == EEXIST || error == ENOTEMPTY ? dir_open(parent, name) : -1;
}

static int listing_add(struct listing *listing, const char *name)
{
	size_t count = listing->count;

	/* The room doubles whenever the count reaches a power of two. */
	if (!(count & (count - 1))) {
		char **grown = realloc(listing->entries, (2 * count + 1) * sizeof(*grown));

		if (!grown)
			return -1;
		listing->entries = grown;
	}
	listing->entries[count] = text_new("%s", name);
	if (!listing->entries[count])
		return -1;
	listing->count++;
	return 0;
}

static int listing_read(struct listing *listing, DIR *stream)
{
	for (;;) {
		const struct dirent *entry;

		errno = 0;
		entry = readdir(stream);
		if (!entry)
			return errno;
		if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
			continue;
		if (listing_add(listing, entry->d_name))
			return ENOMEM;
	}
}

static int by_version(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Not scandirat(); see text.h. */
int dir_list(int dir, struct listing *listing)
{
	return dir_list_at(dir, ".", listing);
}

int dir_list_at(int parent, const char *name, struct listing *listing)
{
	int dir = dir_open(parent, name);
	DIR *stream = dir < 0 ? NULL : fdopendir(dir);
	int error;

	*listing = (struct listing){ };
	if (!stream) {
		close_quietly(dir);
		return errno == ENOENT ? 0 : -1;
	}
	error = listing_read(listing, stream);
	closedir(stream);
	if (error) {
		listing_free(listing);
		errno = error;
		return -1;
	}
	if (listing->count)
		qsort(listing->entries, listing->count, sizeof(*listing->entries), by_version);
	return 0;
}

const char *listing_name(const struct listing *listing, int i)
{
	return listing->entries[i];
}

void listing_free(struct listing *listing)
{
	while (listing->count)
		free(listing->entries[--listing->count]);
	free(listing->entries);
	listing->entries = NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static void destroy_dir(int parent, const char *name, int depth)
{
	struct listing listing;
	int dir;

	if (!unlinkat(parent, name, 0) || errno != EISDIR || depth == MAX_DEPTH)
		return;
	dir = dir_open(parent, name);
	if (dir < 0)
		return;
	dir_list(dir, &listing);
	for (int i = 0; i < listing.count; i++)
		destroy_dir(dir, listing_name(&listing, i), depth + 1);
	listing_free(&listing);
	close(dir);
	unlinkat(parent, name, AT_REMOVEDIR);
}

void dir_destroy(int parent, const char *name)
{
	destroy_dir(parent, name, 0);
}

void dir_empty(int dir)
{
	struct listing listing;

	dir_list(dir, &listing);
	for (int i = 0; i < listing.count; i++)
		dir_destroy(dir, listing_name(&listing, i));
	listing_free(&listing);
}
