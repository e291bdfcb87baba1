// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The worker that keeps one server for its user, by systemd's socket activation. The server
 * listens on a Unix socket whose name has been removed, so that only this process can connect.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/report.h"
#include "netauth/process.h"
#include "netauth/relay.h"
#include "netauth/stream.h"
#include "netauth/threads.h"
#include "worker.h"

#define LISTEN_FD	3
/* Starts in a row during which no connection ends. */
#define MAX_STARTS	3
#define STOPPING_MS	10000

struct server {
	int socket;
	pid_t pid;		/* zero while none runs */
	int exit;		/* its pidfd */
	unsigned int starts;
	struct rlimit files;	/* as they were before the threads needed more */
};

/* A path through a descriptor, which no other process may follow. */
static struct sockaddr_un way_in = { .sun_family = AF_UNIX };

/* As the listener, whose file trees and whose folders no remote user shares. */
static int make_socket(void)
{
	char *folder = mkdtemp(xformat("%s/netauth-XXXXXX", getenv("TMPDIR") ?: "/tmp"));
	int dir = folder ? open(folder, O_PATH | O_CLOEXEC) : -1, name = -1;
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	snprintf(way_in.sun_path, sizeof(way_in.sun_path), "/proc/self/fd/%d/socket", dir);
	if (dir >= 0 && fd >= 0 && !bind(fd, (struct sockaddr *)&way_in, sizeof(way_in)) &&
	    !fchmodat(dir, "socket", 0666, 0))
		name = openat(dir, "socket", O_PATH | O_CLOEXEC);
	if (name < 0 || unlinkat(dir, "socket", 0) || rmdir(folder))
		die_errno("cannot make a socket for the server in $TMPDIR or /tmp");
	close(dir);
	snprintf(way_in.sun_path, sizeof(way_in.sun_path), "/proc/self/fd/%d", name);
	return fd;
}

/* It gets an address, since many a server cannot log a client that has none. */
static int connect_to_server(void)
{
	const struct sockaddr_un any = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0 || (!bind(fd, (const struct sockaddr *)&any, sizeof(any.sun_family)) &&
		       !connect(fd, (struct sockaddr *)&way_in, sizeof(way_in)) &&
		       !fcntl(fd, F_SETFL, O_NONBLOCK)))
		return fd;
	close(fd);
	return -1;
}

static void hand_over(int connection)
{
	int server = connect_to_server();
	bool ok = server >= 0 && !fcntl(connection, F_SETFL, O_NONBLOCK) &&
		  !relay(server, connection, connection, NULL);

	if (server >= 0)
		close(server);
	worker_linger(connection);
	if (ok)
		close(connection);
	else
		stream_reset(connection);
}

static noreturn void become_server(const struct server *server, struct worker *worker)
{
	const struct job *job = worker->job;

	signals_reset();
	environment_put(&worker->environment, xformat("LISTEN_PID=%d", getpid()));
	environment_put(&worker->environment, xformat("LISTEN_FDS=1"));
	list_add(worker->environment, NULL);
	if (!setrlimit(RLIMIT_NOFILE, &server->files) && dup2(server->socket, LISTEN_FD) >= 0 &&
	    !fcntl(LISTEN_FD, F_SETFD, 0) && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execve(job->path, job->argv, worker->environment.at);
	dprintf(STDERR_FILENO, "cannot run %s as uid %u: %s\n", job->path, geteuid(),
		strerror(errno));
	_exit(STATUS_SYSTEM);
}

static bool server_start(struct server *server, struct worker *worker)
{
	if (++server->starts > MAX_STARTS) {
		note("the server of uid %u keeps ending with connections unanswered; it must "
		     "accept them on descriptor %d", geteuid(), LISTEN_FD);
		return false;
	}
	server->pid = fork();
	if (!server->pid)
		become_server(server, worker);
	server->exit = server->pid < 0 ? -1 : (int)syscall(SYS_pidfd_open, server->pid, 0);
	if (server->exit < 0)
		die_errno("cannot start the server of uid %u", geteuid());
	return true;
}

static void server_reap(struct server *server)
{
	child_wait(server->pid, 0);
	close(server->exit);
	server->pid = 0;
}

/* The queue stays open meanwhile, so that no second server starts beside this one. */
static noreturn void server_stop(struct server *server, struct threads *threads)
{
	uint64_t deadline = now_ms() + STOPPING_MS;

	signal(SIGTERM, SIG_IGN);
	kill(0, SIGTERM);
	close(server->socket);
	while ((server->pid || threads->count) && ms_until(deadline)) {
		struct pollfd fds[] = {
			{ .fd = -1 }, { server->pid ? server->exit : -1, POLLIN, 0 }
		};

		threads_poll(threads, fds, ARRAY_SIZE(fds), ms_until(deadline));
		if (fds[1].revents)
			server_reap(server);
	}
	kill(0, SIGKILL);
	_exit(STATUS_OK);
}

static uint32_t idle_time(const struct worker *worker)
{
	struct netauth_status status = { 0 };

	ioctl(worker->device, NETAUTH_IOC_STATUS, &status);
	return worker->job->idle_ms && worker->job->idle_ms < status.reauth_ms ?
	       worker->job->idle_ms : status.reauth_ms;
}

/* Returns the first connection, since PAM has its say before anything is started. */
static int await_admission(struct worker *worker)
{
	struct pollfd queue = { .fd = worker->queue, .events = POLLIN };
	int connection = -EAGAIN;
	struct peer peer;

	while (connection == -EAGAIN && poll(&queue, 1, -1) > 0)
		connection = worker_accept(worker, &peer);
	if (connection < 0)
		_exit(STATUS_OK);
	return connection;
}

static void supervise(struct server *server, struct worker *worker, struct threads *threads)
{
	struct pollfd fds[] = { { worker->queue, POLLIN, 0 }, { .events = POLLIN } };
	uint64_t idle_at = 0;
	struct peer peer;

	while (threads->count || (fds[0].fd >= 0 && ms_until(idle_at))) {
		int connection = -EAGAIN;

		/* As under systemd, a server is started when a connection waits for it. */
		fds[1].fd = server->pid ? server->exit : server->socket;
		if (threads_poll(threads, fds, 2, threads->count ? -1 : ms_until(idle_at))) {
			idle_at = threads->count ? 0 : now_ms() + idle_time(worker);
			server->starts = 0;
		}
		if (fds[1].revents && server->pid)
			server_reap(server);
		else if (fds[1].revents && !server_start(server, worker))
			return;
		if (fds[0].revents)
			connection = worker_accept(worker, &peer);
		if (connection == -ESTALE)
			return;
		if (connection == -ESHUTDOWN)
			fds[0].fd = -1;
		if (connection >= 0)
			threads_start(threads, connection);
	}
}

void run_per_user(const struct job *job, int listener, uid_t uid, int reservation)
{
	struct server server = { .socket = make_socket() };
	struct worker worker = worker_begin(job, listener, uid, reservation);
	int first = await_admission(&worker);
	struct threads threads;

	if (listen(server.socket, SOMAXCONN) || getrlimit(RLIMIT_NOFILE, &server.files))
		die_errno("cannot prepare the server's socket");
	threads_init(&threads, hand_over, job->limit);
	threads_start(&threads, first);
	supervise(&server, &worker, &threads);
	server_stop(&server, &threads);
}
