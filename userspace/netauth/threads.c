// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/output.h"
#include "common/report.h"
#include "stream.h"
#include "threads.h"

#define PAUSE_MS	100
/* relay() has its buffers there, and a PKCS#11 module may want as much again. */
#define STACK_SIZE	(512 * 1024UL)
#define SPARE_FDS	64

struct start {
	const struct threads *threads;
	int connection;
};

void note_and_pause(const char *message)
{
	note("%s", message);
	poll(NULL, 0, PAUSE_MS);
}

void threads_init(struct threads *threads, void (*run)(int connection), unsigned int limit)
{
	rlim_t wanted = 2 * (rlim_t)limit + SPARE_FDS;
	struct rlimit files;

	*threads = (struct threads){ .run = run, .limit = limit };
	if (pipe(threads->ends) || fcntl(threads->ends[0], F_SETFD, FD_CLOEXEC) ||
	    fcntl(threads->ends[1], F_SETFD, FD_CLOEXEC))
		die_errno("cannot make a pipe");
	signal(SIGPIPE, SIG_IGN);
	if (!getrlimit(RLIMIT_NOFILE, &files) && files.rlim_cur < wanted) {
		files.rlim_cur = wanted < files.rlim_max ? wanted : files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static void *thread_main(void *arg)
{
	struct start start = *(struct start *)arg;

	free(arg);
	start.threads->run(start.connection);
	write_all(start.threads->ends[1], bytes_of("", 1));
	return NULL;
}

void threads_start(struct threads *threads, int connection)
{
	struct start *start = allocated(malloc(sizeof(*start)));
	pthread_attr_t how;
	pthread_t thread;

	*start = (struct start){ threads, connection };
	pthread_attr_init(&how);
	pthread_attr_setstacksize(&how, STACK_SIZE);
	pthread_attr_setdetachstate(&how, PTHREAD_CREATE_DETACHED);
	if (pthread_create(&thread, &how, thread_main, start)) {
		free(start);
		stream_reset(connection);
		note_and_pause("cannot start a thread: there are too many, or memory is short");
	} else {
		threads->count++;
	}
	pthread_attr_destroy(&how);
}

unsigned int threads_poll(struct threads *threads, struct pollfd *fds, size_t count, int timeout)
{
	struct pollfd all[THREADS_MAX_POLLED + 1] = { { threads->ends[0], POLLIN, 0 } };
	char marks[64];
	ssize_t ended = 0;

	for (size_t i = 0; i < count; i++)
		all[i + 1] = (struct pollfd){ fds[i].fd, fds[i].events, 0 };
	if (threads->count >= threads->limit)
		all[1].fd = -1;
	if (poll(all, count + 1, timeout) < 0 && errno != EINTR)
		die_errno("cannot wait for connections");
	for (size_t i = 0; i < count; i++)
		fds[i].revents = all[i + 1].revents;
	if (all[0].revents)
		ended = read(threads->ends[0], marks, sizeof(marks));
	ended = ended > 0 ? ended : 0;
	threads->count -= ended;
	return ended;
}

int threads_accept(struct threads *threads, int listener, int timeout)
{
	struct pollfd waiting = { .fd = listener, .events = POLLIN };
	int connection;

	threads_poll(threads, &waiting, 1, timeout);
	if (!waiting.revents)
		return -1;
	connection = stream_accept(listener);
	if (connection < 0 && errno != EAGAIN && errno != ECONNABORTED)
		note_and_pause(strerror(errno));
	return connection;
}
