// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Files that appear together though no one rename can move them all. Each has a
 * link of its name in PENDING_DIR, which hides it from readers and says where it
 * is. One rename takes that directory away, and so shows them all.
 */
#include <stdio.h>

#include "private.h"

int pending_add(const struct view *view, const struct place *place)
{
	int dir = dir_ensure(view->top, PENDING_DIR, view_dir_mode(view), view->scratch);
	int ret = 0;

	if (dir < 0 || symlinkat(place->dir, dir, place->file) || fsync(dir))
		ret = fail_writing(view);
	close_quietly(dir);
	return ret;
}

/* A reader asks this before opening the file: undoing removes the file first. */
bool pending_has(const struct view *view, const char *file)
{
	char path[sizeof(PENDING_DIR) + FILE_NAME_SIZE];
	struct stat st;

	(void)snprintf(path, sizeof(path), PENDING_DIR "/%s", file);
	return !fstatat(view->top, path, &st, AT_SYMLINK_NOFOLLOW);
}

int pending_commit(const struct view *view)
{
	char trash[TEMP_NAME_SIZE];

	if (name_temporary(trash) || renameat(view->top, PENDING_DIR, view->scratch, trash) ||
	    fsync(view->top))
		return fail_writing(view);
	return 0;
}

static int undo_one(const struct view *view, int dir, const char *file)
{
	char target[DIR_NAME_SIZE] = "";
	struct place place;

	if (readlinkat(dir, file, target, sizeof(target) - 1) < 0)
		return errno == EINVAL ? 0 : fail_reading(view);
	return place_set(&place, target, file) ? file_remove(view, &place) : 0;
}

int pending_undo(const struct view *view)
{
	int dir = dir_open(view->top, PENDING_DIR);
	struct listing links;
	int ret;

	if (dir < 0 && errno != ENOENT && errno != ENOTDIR)
		return fail_reading(view);
	if (dir < 0) {
		if (errno == ENOTDIR)
			dir_destroy(view->top, PENDING_DIR);
		return 0;
	}
	ret = dir_list(dir, &links) ? fail_reading(view) : 0;
	for (int i = 0; !ret && i < links.count; i++)
		ret = undo_one(view, dir, listing_name(&links, i));
	listing_free(&links);
	close(dir);
	if (!ret)
		dir_destroy(view->top, PENDING_DIR);
	return ret;
}
