// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <linux/sockios.h>
#include <netauth.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/report.h"
#include "lib/netauth/endpoint.h"
#include "list.h"
#include "module.h"
#include "process.h"
#include "worker.h"

#define LINGER_MS 50

struct environment {
	char **at;
	size_t count;
};

static void worker_set(struct environment *environment, const char *name, const char *value)
{
	if (value)
		list_add(*environment, xformat("%s=%s", name, value));
}

static struct environment environment_of(uid_t uid)
{
	const struct metadata *metadata = module_metadata();
	struct environment environment = { 0 };
	char text[PATH_MAX];
	struct passwd user;

	worker_set(&environment, "PATH", getenv("PATH") ?: DEFAULT_PATH);
	worker_set(&environment, "LANG", getenv("LANG"));
	worker_set(&environment, "TZ", getenv("TZ"));
	if (metadata_user(metadata, uid, &user, text, sizeof(text))) {
		worker_set(&environment, "USER", user.pw_name);
		worker_set(&environment, "LOGNAME", user.pw_name);
		worker_set(&environment, "HOME", user.pw_dir);
		worker_set(&environment, "SHELL", user.pw_shell);
	}
	free(metadata->data);
	return environment;
}

static void describe_peer(struct environment *environment, int connection)
{
	union endpoint peer = { .v6 = { 0 } };
	socklen_t len = sizeof(peer);
	char host[NI_MAXHOST];

	if (getpeername(connection, &peer.any, &len) ||
	    getnameinfo(&peer.any, len, host, sizeof(host), NULL, 0, NI_NUMERICHOST))
		return;
	worker_set(environment, "REMOTE_ADDR", strchr(host, '.') && strchr(host, ':') ?
					       strrchr(host, ':') + 1 : host);
	worker_set(environment, "REMOTE_PORT", xformat("%d", endpoint_port(&peer)));
}

/* Closing with input unread sends a reset, which drops the output that has not been delivered. */
static void worker_linger(int connection)
{
	struct pollfd input = { .fd = connection, .events = POLLIN };
	char unread[4096];
	int undelivered;

	if (shutdown(connection, SHUT_WR))
		return;
	while (!ioctl(connection, SIOCOUTQ, &undelivered) && undelivered)
		if (poll(&input, 1, LINGER_MS) > 0 && read(connection, unread, sizeof(unread)) <= 0)
			return;
}

static noreturn void worker_serve(const struct job *job, struct environment environment,
				  int connection)
{
	const struct linger reset = { .l_onoff = 1 };
	struct spawn_options how = { .input = connection, .output = connection, .path = job->path };
	pid_t command;

	describe_peer(&environment, connection);
	list_add(environment, NULL);
	how.environment = environment.at;
	command = spawn((const char *const *)job->argv, how);
	if (command < 0) {
		note("cannot run %s as uid %u: %s", job->path, geteuid(), strerror(errno));
		setsockopt(connection, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
		_exit(STATUS_SYSTEM);
	}
	child_wait(command, 0);
	worker_linger(connection);
	_exit(STATUS_OK);
}

/* Since the last call with this @digest. */
static bool policy_changed(int device, uint8_t digest[NETAUTH_DIGEST_SIZE])
{
	struct netauth_status status;

	if (ioctl(device, NETAUTH_IOC_STATUS, &status) ||
	    !memcmp(digest, status.digest, NETAUTH_DIGEST_SIZE))
		return false;
	memcpy(digest, status.digest, NETAUTH_DIGEST_SIZE);
	return true;
}

void worker_run(const struct job *job, int listener, uid_t uid, int reservation)
{
	/* These two need files that the worker's trees may leave out. */
	struct environment environment = environment_of(uid);
	int device = need(device_open());
	uint8_t digest[NETAUTH_DIGEST_SIZE] = { 0 };
	struct pollfd queue = { .events = POLLIN };
	bool has_served = false;
	struct children children;

	policy_changed(device, digest);
	queue.fd = need(set_net_user(listener, reservation, NETAUTH_CLOEXEC | NETAUTH_NONBLOCK));
	children_start(&children, job->limit);
	for (;;) {
		int connection;

		children_poll(&children, &queue, 1);
		/* A new worker takes the next connection, with the new groups and file trees. */
		if (has_served && policy_changed(device, digest))
			break;
		connection = accept_by_user(queue.fd, NETAUTH_CLOEXEC);
		if (connection == -ENOMEM)
			note_and_pause(netauth_error());
		if (connection == -EAGAIN || connection == -ENOMEM)
			continue;
		if (connection == -ESHUTDOWN)
			break;
		need(connection);
		has_served = true;
		if (!children_fork(&children)) {
			close(queue.fd);
			worker_serve(job, environment, connection);
		}
		close(connection);
	}
	/* The listener counts a connection until its worker ends. */
	close(queue.fd);
	while (wait(NULL) > 0)
		;
	_exit(STATUS_OK);
}
