/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIB_CONNECTION_H
#define LIB_CONNECTION_H

#include <ncr/ncr.h>
#include <pthread.h>
#include <stdatomic.h>

enum handle_kind {
	HANDLE_KEY,
	HANDLE_SESSION,
	HANDLE_KINDS
};

/* On a page that fork() zeroes, so a child finds it not ready and its lock free. */
struct attachment {
	atomic_bool ready;
	pthread_mutex_t lock;
};

/* All but @attachment changes only under its lock, while it is not ready. */
struct ncr {
	struct attachment *attachment;
	int fd;
	/* How to tell that @fd is still the file that we opened. */
	dev_t dev;
	ino_t ino;
	int mark;
	/*
	 * The caller's handles are the kernel's, rotated by this much. It changes
	 * when handles are lost, so that an old one cannot name a new object.
	 */
	uint32_t rotation[HANDLE_KINDS];
};

int connection_attach(struct ncr *ncr);

/* Makes sure that ncr->fd is this process's own. */
static inline int connection_ready(struct ncr *ncr)
{
	if (atomic_load_explicit(&ncr->attachment->ready, memory_order_acquire))
		return 0;
	return connection_attach(ncr);
}

/* Describes the ioctl that has just failed, and returns its negative errno. */
int connection_failed(struct ncr *ncr, const char *reason);

uint32_t handle_to_kernel(const struct ncr *ncr, enum handle_kind kind, int handle);
/* An error passes through. */
int handle_from_kernel(const struct ncr *ncr, enum handle_kind kind, int handle);

#endif /* LIB_CONNECTION_H */
