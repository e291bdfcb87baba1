// SPDX-License-Identifier: LGPL-2.1-or-later
/* Following and changing an object that is already stored. */
#include <stdio.h>
#include <stdlib.h>

#include "private.h"

static int take_first(struct search *search, struct ncr_object *object,
		      const struct place *place __attribute__((unused)), int error)
{
	*(struct ncr_object **)search->arg = object;
	return error ?: 1;
}

int object_locate(struct view *view, const struct ncr_object *object, struct ncr_object **current)
{
	struct search search = {
		.view = view, .serial = object->stored.serial, .visit = take_first, .arg = current,
	};
	int ret = file_read(view, &object->stored.place, current);

	if (ret != -ENOENT || !search.serial)
		return ret;
	ret = search_run(&search);
	if (!ret)
		return fail(ENOENT, "the object is no longer in the key store");
	return ret < 0 ? ret : 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

int ncr_store_refresh(struct ncr_store *store, const struct ncr_object *object,
		      struct ncr_object **current)
{
	const struct stored *stored = &object->stored;
	struct view view;
	struct stat st;
	int ret;

	*current = NULL;
	if (stored->path && !lstat(stored->path, &st) && same_file(&st, &stored->st))
		return 0;
	ret = view_open(&view, store, VIEW_READ);
	if (ret)
		return ret;
	ret = object_locate(&view, object, current);
	view_close(&view);
	return ret ?: 1;
}

static int update_move(struct view *view, const struct place *from, const struct place *to)
{
	int source = dir_open(view->top, from->dir);
	int target = dir_ensure(view->top, to->dir, view_dir_mode(view), view->scratch);
	int ret = source < 0 || target < 0 ? -1 : writer_announce(view);

	if (!ret)
		ret = renameat(source, from->file, target, to->file);
	/* Until the move is on the disk, the old place keeps its hints. */
	if (!ret && (fsync(target) || fsync(source)))
		ret = 1;
	close_quietly(source);
	close_quietly(target);
	unlinkat(view->top, ret < 0 ? to->dir : from->dir, AT_REMOVEDIR);
	return ret;
}

/*
 * Moves the file to its label's directory. That is only tidiness: if it fails,
 * or the writer is killed, hints lead to the file where it is.
 */
static void move_home(struct view *view, struct ncr_object *object)
{
	struct place from = object->stored.place, to = from;
	struct stat st;
	char *path;
	int ret;

	name_label(object_field(object, NCR_FIELD_LABEL), to.dir);
	if (!file_stat(view, &to, &st))
		return;
	path = place_path(view->store, &to);
	ret = !path || index_add(view, object, &to, true) ? -1 : update_move(view, &from, &to);
	if (ret < 0) {
		free(path);
		return;
	}
	if (!ret)
		index_remove(view, object, &from, NULL);
	free(object->stored.path);
	object->stored.path = path;
	object->stored.place = to;
}

static int update_replace(struct view *view, struct ncr_object *object,
			  const struct ncr_object *current)
{
	struct stored next = object->stored;
	int ret;

	if (current->stored.revision != next.revision ||
	    current->stored.checksum != next.checksum ||
	    strcmp(current->stored.place.dir, next.place.dir) != 0)
		return fail(ESTALE, "%s was changed by somebody else; read it again",
			    current->stored.path);
	next.revision++;
	ret = index_add(view, object, &next.place, false) ?: writer_announce(view) ?:
	      file_publish(view, object, &next);
	if (ret)
		return ret;
	object->stored = next;
	index_remove(view, current, &next.place, object);
	move_home(view, object);
	return 0;
}

int ncr_store_update(struct ncr_store *store, struct ncr_object *object)
{
	struct ncr_object *current;
	struct view view;
	int ret = writer_begin(&view, store, VIEW_CHANGE);

	if (ret)
		return ret;
	ret = object_locate(&view, object, &current) ?: update_replace(&view, object, current);
	ncr_object_free(current);
	writer_end(&view);
	return ret;
}
