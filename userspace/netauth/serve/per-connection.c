// SPDX-License-Identifier: GPL-2.0-or-later
/* The worker that runs the command for each connection, as inetd would. */
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/report.h"
#include "netauth/process.h"
#include "netauth/stream.h"
#include "worker.h"

static noreturn void run_command(struct worker *worker, int connection, const struct peer *peer)
{
	const struct job *job = worker->job;
	struct spawn_options how = { .input = connection, .output = connection, .path = job->path };
	pid_t command;

	environment_put(&worker->environment, xformat("REMOTE_ADDR=%s", peer->address));
	environment_put(&worker->environment, xformat("REMOTE_PORT=%d", peer->port));
	list_add(worker->environment, NULL);
	how.environment = worker->environment.at;
	command = spawn((const char *const *)job->argv, how);
	if (command < 0) {
		note("cannot run %s as uid %u: %s", job->path, geteuid(), strerror(errno));
		stream_reset(connection);
		_exit(STATUS_SYSTEM);
	}
	child_wait(command, 0);
	if (!shutdown(connection, SHUT_WR))
		worker_linger(connection);
	_exit(STATUS_OK);
}

void run_per_connection(const struct job *job, int listener, uid_t uid, int reservation)
{
	struct worker worker = worker_begin(job, listener, uid, reservation);
	struct pollfd queue = { .fd = worker.queue, .events = POLLIN };
	struct children children;
	struct peer peer;

	children_start(&children, job->limit);
	for (;;) {
		int connection;

		children_poll(&children, &queue, 1);
		connection = worker_accept(&worker, &peer);
		if (connection == -EAGAIN)
			continue;
		if (connection < 0)
			break;
		if (!children_fork(&children)) {
			close(worker.queue);
			run_command(&worker, connection, &peer);
		}
		close(connection);
	}
	/* The listener counts a connection until its worker ends. */
	close(worker.queue);
	while (wait(NULL) > 0)
		;
	_exit(STATUS_OK);
}
