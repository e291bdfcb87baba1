// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reading, writing and removing one object's file. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "private.h"

static int fail_unreadable(const struct ncr_object *object)
{
	error_set_errno("cannot read %s", object->stored.path);
	if (errno == EACCES && object->kind == NCR_KIND_KEY)
		error_append("; root can hand a key over with 'ncrtool chown'");
	return negative_errno();
}

static int fail_not_plain(const struct ncr_object *object)
{
	return fail(EBADMSG, "%s is not a plain file of at most %zu bytes; delete it",
		    object->stored.path, MAX_FILE_SIZE);
}

static int read_open_file(int fd, struct ncr_object *object)
{
	struct stat *st = &object->stored.st;
	ssize_t got = 1;
	uint8_t *data;
	off_t len = 0;
	int ret;

	if (fstat(fd, st))
		return fail_unreadable(object);
	if (!S_ISREG(st->st_mode) || st->st_size > (off_t)MAX_FILE_SIZE)
		return fail_not_plain(object);
	data = malloc(st->st_size + 1);
	if (!data)
		return fail_memory();
	for (; got > 0 && len < st->st_size; len += got)
		got = TEMP_FAILURE_RETRY(read(fd, data + len, st->st_size - len));
	ret = got < 0 ? fail_unreadable(object) : format_decode(data, len, object);
	ncr_free(data);
	return ret;
}

static int read_object(const struct view *view, struct ncr_object *object)
{
	const struct place *place = &object->stored.place;
	int dir = dir_open(view->top, place->dir);
	int fd = dir < 0 ? -1 : openat(dir, place->file, O_RDONLY | SAFE_OPEN);
	int ret;

	close_quietly(dir);
	if (fd < 0)
		return errno == ELOOP ? fail_not_plain(object) : fail_unreadable(object);
	ret = read_open_file(fd, object);
	close(fd);
	return ret;
}

int file_read(const struct view *view, const struct place *place, struct ncr_object **out)
{
	struct ncr_object *object;
	struct file_name name;
	int ret;

	*out = NULL;
	if (view->top < 0 || !name_parse(place->file, &name))
		return fail(ENOENT, "the object is not in the key store");
	object = ncr_object_new(name.kind);
	if (!object)
		return -ENOMEM;
	object->stored.place = *place;
	object->stored.serial = name.serial;
	object->stored.path = place_path(view->store, place);
	ret = object->stored.path ? read_object(view, object) : fail_memory();
	if (ret)
		ncr_object_free(object);
	else
		*out = object;
	return ret;
}

/* Sets errno and returns -1, as a system call does. */
int file_stat(const struct view *view, const struct place *place, struct stat *st)
{
	char path[sizeof(*place)];

	(void)snprintf(path, sizeof(path), "%s/%s", place->dir, place->file);
	return fstatat(view->top, path, st, AT_SYMLINK_NOFOLLOW);
}

int file_write_all(int fd, const uint8_t *data, size_t len)
{
	while (len) {
		ssize_t done = TEMP_FAILURE_RETRY(write(fd, data, len));

		if (done < 0)
			return -1;
		data += done;
		len -= done;
	}
	return 0;
}

/*
 * Inode numbers are reused and the kernel's times are coarse. A precise time lets
 * stat() tell any two versions of a file apart.
 */
static int set_precise_time(int fd)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };

	return clock_gettime(CLOCK_REALTIME, &times[1]) ?: futimens(fd, times);
}

int file_write(const struct view *view, int dir, const char *name, const struct ncr_object *object,
	       struct stored *stored)
{
	uint8_t *data;
	ssize_t len = format_encode(object, stored, &data);
	int fd, ret = 0;

	if (len < 0)
		return (int)len;
	fd = openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | SAFE_OPEN, 0600);
	if (fd < 0 || file_write_all(fd, data, len) || set_precise_time(fd) ||
	    access_apply(view, fd, object) || fsync(fd) || fstat(fd, &stored->st))
		ret = fail_writing(view);
	close_quietly(fd);
	ncr_free(data);
	return ret;
}

int file_publish(const struct view *view, const struct ncr_object *object, struct stored *stored)
{
	const struct place *place = &stored->place;
	int dir, ret = file_write(view, view->scratch, place->file, object, stored);

	if (ret)
		return ret;
	dir = dir_ensure(view->top, place->dir, view_dir_mode(view), view->scratch);
	if (dir < 0 || renameat(view->scratch, place->file, dir, place->file) || fsync(dir))
		ret = fail_writing(view);
	close_quietly(dir);
	return ret;
}

int file_remove(const struct view *view, const struct place *place)
{
	int dir = dir_open(view->top, place->dir);
	int ret = 0;

	if (dir < 0)
		return errno == ENOENT || errno == ENOTDIR ? 0 : fail_writing(view);
	if ((unlinkat(dir, place->file, 0) && errno != ENOENT) || fsync(dir))
		ret = fail_writing(view);
	close(dir);
	unlinkat(view->top, place->dir, AT_REMOVEDIR);
	return ret;
}
