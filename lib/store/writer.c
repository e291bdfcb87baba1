// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * One writer at a time. The lock is a POSIX one, which a forked child does not
 * inherit, on a file that only the store's owner can open. Since it belongs to
 * the whole process, a mutex keeps threads apart.
 */
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

#include "private.h"
#include "registry.h"

#define SEQUENCE_WRAP	65536
/* A user could hold their own store's lock for ever, so root gives up on it. */
#define PATIENCE_MS	10000
#define RETRY_MS	20

/* On a page that fork() zeroes. It stays mapped for good. */
static pthread_mutex_t *threads;

static void map_mutex(void)
{
	void *page = mmap(NULL, sizeof(*threads), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page != MAP_FAILED && !madvise(page, sizeof(*threads), MADV_WIPEONFORK))
		threads = page;
}

static int wait_for_lock(const struct view *view)
{
	const struct timespec pause = { .tv_nsec = RETRY_MS * 1000000L };
	struct flock whole = { .l_type = F_WRLCK, .l_whence = SEEK_SET };

	for (int waited = 0; fcntl(view->lock, view->foreign ? F_SETLK : F_SETLKW, &whole);) {
		/* Locks that other threads of the program hold can look like a deadlock. */
		if (errno != EINTR && errno != EAGAIN && errno != EACCES && errno != EDEADLK)
			return fail_errno("cannot lock the key store %s", view->store->path);
		waited += RETRY_MS;
		if (view->foreign && waited > PATIENCE_MS)
			return fail(EBUSY, "another process keeps the key store %s locked",
				    view->store->path);
		nanosleep(&pause, NULL);
	}
	return 0;
}

static int take_lock(struct view *view)
{
	struct stat st;

	view->lock = openat(view->top, LOCK_FILE, O_RDWR | O_CREAT | SAFE_OPEN, 0600);
	if (view->lock < 0 || fstat(view->lock, &st))
		return fail_writing(view);
	if (!S_ISREG(st.st_mode))
		return fail(EBADMSG, "%s/" LOCK_FILE " is not a plain file; delete it",
			    view->store->path);
	if ((st.st_mode & ALLPERMS) != 0600 && fchmod(view->lock, 0600))
		return fail_writing(view);
	return wait_for_lock(view);
}

/* Clears up after a writer that was killed. */
static int writer_recover(struct view *view)
{
	view->scratch = dir_ensure(view->top, SCRATCH_DIR, 0700, view->top);
	if (view->scratch < 0)
		return fail_writing(view);
	dir_empty(view->scratch);
	return pending_undo(view);
}

static void explain_refusal(const struct ncr_store *store, int ret)
{
	if ((ret == -EACCES || ret == -EROFS) && geteuid() && !strcmp(store->path, NCR_SYSTEM_STORE))
		error_append("; only root changes the system store, so a user with no home needs NCR_STORE");
	else if (ret == -EACCES && store->personal)
		error_append("; a user's keys need a home directory that the user can write to");
}

int writer_begin(struct view *view, const struct ncr_store *store, enum view_mode mode)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int ret;

	pthread_once(&once, map_mutex);
	if (!threads)
		return fail(ENOMEM, "cannot prepare for fork()");
	ret = view_open(view, store, mode);
	if (!ret) {
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &view->cancel_state);
		pthread_mutex_lock(threads);
		ret = view->top < 0 ? 0 : take_lock(view) ?: writer_recover(view);
		if (ret)
			writer_end(view);
	}
	if (!ret && view->top >= 0) {
		registry_add(store);
		index_begin(view);
	}
	explain_refusal(store, ret);
	return ret;
}

/* The sequence is the lock file's length: all can read it, and it needs no room on the disk. */
off_t writer_sequence(const struct view *view)
{
	struct stat st;

	return fstatat(view->top, LOCK_FILE, &st, AT_SYMLINK_NOFOLLOW) ? 0 : st.st_size;
}

int writer_announce(struct view *view)
{
	if (ftruncate(view->lock, (writer_sequence(view) % SEQUENCE_WRAP + 1) | 1))
		return fail_writing(view);
	return 0;
}

/* If this fails, readers merely look twice until the next writer is done. */
static bool writer_settle(const struct view *view)
{
	off_t sequence = writer_sequence(view);

	return !(sequence & 1) || !ftruncate(view->lock, sequence % SEQUENCE_WRAP + 1);
}

void writer_end(struct view *view)
{
	if (view->scratch >= 0) {
		dir_empty(view->scratch);
		index_end(view);
		writer_settle(view);
	}
	close_quietly(view->scratch);
	close_quietly(view->lock);
	view_close(view);
	pthread_mutex_unlock(threads);
	pthread_setcancelstate(view->cancel_state, NULL);
}
