// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/progress.h"
#include "common/report.h"
#include "rekey-walk.h"
#include "zia/volume/entries.h"
#include "zia/volume/layout.h"

struct place {
	int dir;
	const char *path;
	unsigned int depth;
	struct zia_rekey_begin next;
	bool done;		/* the directory has the new set already */
};

/* Any of the functions may be NULL. */
struct pass {
	struct rekey *job;
	bool reports;		/* so that what every pass meets is told once */
	bool enters_done;
	void (*enter)(struct pass *pass, const struct place *at);
	void (*visit)(struct pass *pass, const struct place *in, const char *name,
		      const struct stat *st);
	void (*leave)(struct pass *pass, const struct place *at);
	void *links;		/* a tree of struct linked */
};

struct linked {
	ino_t ino;
	nlink_t unseen;
	char path[];
};

static void rekey_failed(const struct pass *pass, const char *path, int error, const char *why)
{
	struct rekey *job = pass->job;

	if (!pass->reports)
		return;
	progress_clear();
	note("'%s': %s", path, why ?: strerror(error));
	if (error == EBUSY)
		job->busy++;
	else if (!job->failed++)
		job->first_error = error;
}

static void fail_errno(const struct pass *pass, const char *path)
{
	/* What has been removed meanwhile needs nothing. */
	if (errno == EIO)
		rekey_failed(pass, path, EIO, "it is damaged; remove it, or see 'zia fsck'");
	else if (errno != ENOENT)
		rekey_failed(pass, path, errno, NULL);
}

static bool is_set(const struct zia_set_info *set, const uint8_t *descriptor, size_t size)
{
	return bytes_equal(bytes_of(set->descriptor, set->size), bytes_of(descriptor, size));
}

struct zia_rekey_begin upgrade_of(const struct zia_set_info *set)
{
	struct zia_rekey_begin next = { .size = set->size };

	memcpy(next.descriptor, set->descriptor, sizeof(next.descriptor));
	next.descriptor[ZIA_SET_VERSION_OFFSET] = ZIA_FORMAT_NEWEST;
	return next;
}

/* Whether the pass has work in the directory. */
static bool rekey_walk_admit(struct pass *pass, struct place *at)
{
	struct rekey *job = pass->job;
	struct zia_directory_info info;

	if (ioctl(at->dir, ZIA_IOC_DIRECTORY, &info)) {
		fail_errno(pass, at->path);
		return false;
	}
	at->next = job->upgrades ? upgrade_of(&info.set) : job->next;
	at->done = is_set(&info.set, at->next.descriptor, at->next.size);
	if (at->done)
		return pass->enters_done;
	if (!job->upgrades && !is_set(&info.set, job->old.descriptor, job->old.size)) {
		if (pass->reports) {
			progress_clear();
			note("'%s' has a set of its own, and keeps it; rekey it too if that set "
			     "has a KEK that must go", at->path);
			job->left_alone++;
		}
		return false;
	}
	if (!info.next.size || is_set(&info.next, at->next.descriptor, at->next.size))
		return true;
	rekey_failed(pass, at->path, EALREADY,
		     "it is in the middle of another rekey; finish that first");
	return false;
}

static void rekey_walk_traverse(struct pass *pass, const struct place *at);

static void rekey_walk_descend(struct pass *pass, const struct place *in, const char *name,
			       const char *path)
{
	struct open_how how = {
		.flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC,
		.resolve = RESOLVE_NO_XDEV,
	};
	struct place child = { .path = path, .depth = in->depth + 1 };

	if (child.depth > MAX_DEPTH) {
		rekey_failed(pass, path, ELOOP, "it is nested too deeply; move it up");
		return;
	}
	child.dir = (int)syscall(SYS_openat2, in->dir, name, &how, sizeof(how));
	if (child.dir >= 0) {
		if (rekey_walk_admit(pass, &child))
			rekey_walk_traverse(pass, &child);
		close(child.dir);
	} else if (errno == EXDEV) {
		rekey_failed(pass, path, EBUSY, "something is mounted on it; unmount that");
	} else if (errno == EACCES) {
		rekey_failed(pass, path, EACCES,
			     "you may not enter it; its owner can do that part");
	} else {
		fail_errno(pass, path);
	}
}

static void rekey_walk_traverse(struct pass *pass, const struct place *at)
{
	struct listing listing;

	if (pass->enter)
		pass->enter(pass, at);
	listing = entries_list(at->dir);
	if (!listing.names) {
		fail_errno(pass, at->path);
		return;
	}
	for_each_name(name, listing) {
		const void *mark = memory_mark();
		const char *path = xformat("%s/%s", at->path, *name);
		struct stat st;

		if (fstatat(at->dir, *name, &st, AT_SYMLINK_NOFOLLOW))
			fail_errno(pass, path);
		else if (S_ISDIR(st.st_mode))
			rekey_walk_descend(pass, at, *name, path);
		else if (pass->visit)
			pass->visit(pass, at, *name, &st);
		memory_release(mark);
	}
	if (pass->leave)
		pass->leave(pass, at);
}

static int by_ino(const void *a, const void *b)
{
	const struct linked *x = a, *y = b;

	return (x->ino > y->ino) - (x->ino < y->ino);
}

static void count_directory(struct pass *pass, const struct place *at)
{
	pass->job->objects += !at->done;
	progress_add(1, 0);
}

/* A symlink that is half converted is two inodes, whose counts of links say nothing. */
static void count_object(struct pass *pass, const struct place *in, const char *name,
			 const struct stat *st)
{
	struct linked *new, **found;
	const char *path;

	count_directory(pass, in);
	if (st->st_nlink <= 1 || (S_ISLNK(st->st_mode) && pass->job->resumes))
		return;
	path = xformat("%s/%s", in->path, name);
	new = allocated(malloc(sizeof(*new) + strlen(path) + 1));
	new->ino = st->st_ino;
	new->unseen = st->st_nlink;
	memcpy(new->path, path, strlen(path) + 1);
	found = allocated(tsearch(new, &pass->links, by_ino));
	if (*found != new)
		free(new);
	(*found)->unseen -= (*found)->unseen > 0;
}

static void count_strays(const void *node, VISIT when, void *strays)
{
	const struct linked *file = *(struct linked *const *)node;

	if ((when != leaf && when != postorder) || !file->unseen)
		return;
	note("'%s' has another hard link, which this rekey does not reach", file->path);
	++*(uint64_t *)strays;
}

void rekey_survey(struct rekey *job, int top, const char *path)
{
	struct pass pass = {
		job, .enters_done = true, .enter = count_directory, .visit = count_object
	};
	uint64_t strays = 0;

	progress_start("found", 0);
	rekey_walk_traverse(&pass, &(struct place){ .dir = top, .path = path, .next = job->next });
	progress_clear();
	twalk_r(pass.links, count_strays, &strays);
	tdestroy(pass.links, free);
	if (strays)
		die(STATUS_CONFLICT, "a file has one set under all its names; replace each of "
		    "those with a copy, or rekey a directory that holds all its links");
}

static void rekey_walk_begin(struct pass *pass, const struct place *at)
{
	if (ioctl(at->dir, ZIA_IOC_REKEY_BEGIN, &at->next))
		fail_errno(pass, at->path);
}

static void begin_and_count(struct pass *pass, const struct place *at)
{
	rekey_walk_begin(pass, at);
	progress_add(1, 0);
}

void rekey_begin_below(struct rekey *job, int top, const char *path)
{
	progress_start("prepared", 0);
	rekey_walk_traverse(&(struct pass){ job, .enter = begin_and_count },
	     &(struct place){ .dir = top, .path = path, .next = job->next });
	progress_clear();
}

static void rekey_walk_convert(struct pass *pass, const struct place *in, const char *name,
			       const struct stat *st)
{
	struct zia_rekey_entry entry = { 0 };

	snprintf(entry.name, sizeof(entry.name), "%s", name);
	if (ioctl(in->dir, ZIA_IOC_REKEY_ENTRY, &entry)) {
		int error = errno;
		const char *path = xformat("%s/%s", in->path, name);

		errno = error;
		if (error == EBUSY)
			rekey_failed(pass, path, EBUSY, "it is open");
		else if (error != EINVAL) /* The directory's own failure has been told. */
			fail_errno(pass, path);
	}
	progress_add(1, S_ISREG(st->st_mode) ? st->st_size : 0);
}

/* After a failure inside it, a directory has nothing to add. */
static void rekey_walk_finish(struct pass *pass, const struct place *at)
{
	const struct rekey *job = pass->job;

	if (ioctl(at->dir, ZIA_IOC_REKEY_FINISH) && !job->busy && !job->failed) {
		if (errno == EBUSY)
			rekey_failed(pass, at->path, EBUSY,
				     "something in it has been opened or moved");
		else
			fail_errno(pass, at->path);
	}
	progress_add(1, 0);
}

void rekey_convert(struct rekey *job, int top, const char *path)
{
	struct pass pass = {
		job, .reports = true, .enter = rekey_walk_begin,
		.visit = rekey_walk_convert, .leave = rekey_walk_finish
	};

	progress_start(job->upgrades ? "upgraded" : "rekeyed", job->objects);
	rekey_walk_traverse(&pass, &(struct place){ .dir = top, .path = path, .next = job->next });
	progress_clear();
}
