/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread for each connection. Such a thread may call note(), but neither die() nor xalloc(). */
#ifndef NETAUTH_THREADS_H
#define NETAUTH_THREADS_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>

#define DEFAULT_LIMIT		1024
#define THREADS_MAX_POLLED	3

struct threads {
	void (*run)(int connection);	/* it closes the connection */
	unsigned int count, limit;
	int ends[2];			/* a pipe, with a byte for each thread that has ended */
};

/* It also ignores SIGPIPE, and raises the limit on descriptors as far as it must and can. */
void threads_init(struct threads *threads, void (*run)(int connection), unsigned int limit);
/* A failure is reported, and resets the connection. */
void threads_start(struct threads *threads, int connection);
/*
 * Like poll(), but the end of a thread ends the wait too. The first of @fds is left out while
 * the threads are at their limit. Returns how many have ended.
 */
unsigned int threads_poll(struct threads *threads, struct pollfd *fds, size_t count, int timeout);
/* Waits, for @timeout ms at most, and returns the listener's next connection or -1. */
int threads_accept(struct threads *threads, int listener, int timeout);

/* Reports a failure that may pass, and pauses so that it cannot fill the log. */
void note_and_pause(const char *message);

#endif /* NETAUTH_THREADS_H */
