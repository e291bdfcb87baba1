// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Reaching a store's top directory. In another user's store, root takes that
 * user's file system ids, which are per thread: what it makes is then the
 * user's, and nothing that the user has planted can borrow root's rights.
 */
#include <stdlib.h>
#include <sys/fsuid.h>

#include "private.h"

#define OPEN_TOP (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

int view_enter(struct view *view)
{
	if (!view->foreign)
		return 0;
	view->own_gid = setfsgid(view->gid);
	view->own_uid = setfsuid(view->uid);
	if ((uid_t)setfsuid(-1) == view->uid)
		return 0;
	return fail(EPERM, "cannot act for user %u in %s", view->uid, view->store->path);
}

void view_leave(struct view *view)
{
	if (!view->foreign)
		return;
	setfsuid(view->own_uid);
	setfsgid(view->own_gid);
}

static int act_for(struct view *view, uid_t uid, gid_t gid)
{
	if (!uid || geteuid())
		return 0;
	view->foreign = true;
	view->uid = uid;
	view->gid = gid;
	return view_enter(view);
}

/* Like mkdir -p on an absolute path, and opens the result. */
static int make_path(char *path, mode_t mode)
{
	char *end = path + strlen(path), *cut = end;
	int dir = -1;

	while (dir < 0) {
		cut = memrchr(path, '/', cut - path);
		if (!cut)
			return -1;
		*cut = '\0';
		dir = open(cut == path ? "/" : path, OPEN_TOP);
		if (dir < 0 && errno != ENOENT)
			return -1;
	}
	for (char *name = cut + 1; dir >= 0 && name < end; name += strlen(name) + 1) {
		int parent = dir;

		if (!*name)
			continue;
		dir = dir_ensure(parent, name, mode, parent);
		close_quietly(parent);
	}
	return dir;
}

static int open_top(struct view *view, enum view_mode mode)
{
	const struct ncr_store *store = view->store;
	char *path;

	view->top = open(store->path, OPEN_TOP);
	if (view->top >= 0 || (errno == ENOENT && mode != VIEW_CREATE))
		return 0;
	if (errno != ENOENT)
		return mode == VIEW_READ ? fail_reading(view) : fail_writing(view);
	if (store->parent_len)
		return fail(ENODEV, "the token %s has been removed", store->path);
	path = text_new("%s", store->path);
	if (!path)
		return fail_memory();
	view->top = make_path(path, view_dir_mode(view));
	free(path);
	return view->top < 0 ? fail_errno("cannot make the key store %s", store->path) : 0;
}

static int check_owner(struct view *view, enum view_mode mode)
{
	const struct ncr_store *store = view->store;
	struct stat st;

	if (view->top < 0 || (mode == VIEW_READ && !store->personal))
		return 0;
	if (fstat(view->top, &st))
		return fail_reading(view);
	if (store->personal && st.st_uid != store->uid)
		return fail(EACCES, "the key store %s belongs to user %u, not to user %u",
			    store->path, st.st_uid, store->uid);
	if (st.st_uid)
		view->shared = false;
	return store->personal ? 0 : act_for(view, st.st_uid, st.st_gid);
}

int view_open(struct view *view, const struct ncr_store *store, enum view_mode mode)
{
	int ret;

	*view = (struct view){ .store = store, .top = -1, .lock = -1, .scratch = -1 };
	view->shared = !store->personal && mode != VIEW_READ && !geteuid();
	ret = store->personal ? act_for(view, store->uid, store->gid) : 0;
	if (!ret)
		ret = open_top(view, mode) ?: check_owner(view, mode);
	if (ret)
		view_close(view);
	return ret;
}

void view_close(struct view *view)
{
	close_quietly(view->top);
	view_leave(view);
}
