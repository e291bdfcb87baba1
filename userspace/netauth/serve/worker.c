// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/sockios.h>
#include <netauth.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/netauth/endpoint.h"
#include "netauth/module.h"
#include "netauth/stream.h"
#include "netauth/threads.h"
#include "pam.h"
#include "worker.h"

#define LINGER_MS 50

void environment_put(struct environment *environment, char *setting)
{
	size_t len = strcspn(setting, "=") + 1;

	for_each(other, *environment) {
		if (!strncmp(*other, setting, len)) {
			*other = setting;
			return;
		}
	}
	list_add(*environment, setting);
}

static void worker_set(struct worker *worker, const char *name, const char *value)
{
	if (value)
		environment_put(&worker->environment, xformat("%s=%s", name, value));
}

/* A copy of "NAME:HOME:SHELL", or NULL. It is there though the directory service be down. */
static char *account_entry(const struct metadata *metadata, uid_t uid)
{
	for_each_record(record, metadata)
		if (record->kind == METADATA_ACCOUNT && record->number == uid)
			return xformat("%s", record->text);
	return NULL;
}

static void make_environment(struct worker *worker, const struct metadata *metadata, uid_t remote)
{
	char *own = account_entry(metadata, geteuid()), *theirs = account_entry(metadata, remote);
	const char *name = strsep(&own, ":"), *home = strsep(&own, ":");

	worker_set(worker, "PATH", getenv("PATH") ?: DEFAULT_PATH);
	worker_set(worker, "LANG", getenv("LANG"));
	worker_set(worker, "TZ", getenv("TZ"));
	worker_set(worker, "USER", name);
	worker_set(worker, "LOGNAME", name);
	worker_set(worker, "HOME", home);
	worker_set(worker, "SHELL", own);
	worker_set(worker, "REMOTE_USER", strsep(&theirs, ":"));
	/* Root's shell is often in /root, where many a program would not even start. */
	if (access(".", X_OK) && (!home || chdir(home)) && chdir("/"))
		die_errno("cannot enter any directory");
}

/* All in a policy that went into the making of this worker. */
static const char *terms_in(const struct metadata *metadata, uint16_t port)
{
	struct printed terms;
	FILE *out = print_begin(&terms);
	const char *groups = "", *account = "";

	for_each_record(record, metadata) {
		if (record->kind >= METADATA_READ && record->kind <= METADATA_WRITE &&
		    record->number == port)
			fprintf(out, "%u %s\n", record->kind, record->text);
		if (record->kind == METADATA_ACCOUNT && record->number == geteuid())
			account = record->text;
		if (record->kind == METADATA_GROUPS && record->number == geteuid())
			groups = record->text;
	}
	fprintf(out, "%s\n%s\n", account, groups);
	return print_end(&terms);
}

/* Since the last call. */
static bool policy_changed(struct worker *worker)
{
	struct netauth_status status;

	if (ioctl(worker->device, NETAUTH_IOC_STATUS, &status) ||
	    !memcmp(worker->digest, status.digest, NETAUTH_DIGEST_SIZE))
		return false;
	memcpy(worker->digest, status.digest, NETAUTH_DIGEST_SIZE);
	return true;
}

static bool is_outdated(struct worker *worker)
{
	const void *mark = memory_mark();
	struct metadata metadata;
	bool differs;

	if (!policy_changed(worker))
		return false;
	differs = metadata_read_from(worker->device, &metadata) ||
		  strcmp(terms_in(&metadata, worker->port), worker->terms) != 0;
	free(metadata.data);
	memory_release(mark);
	return differs;
}

struct worker worker_begin(const struct job *job, int listener, uid_t uid, int reservation)
{
	struct worker worker = { .job = job, .device = need(device_open()), .pam = -1 };
	union endpoint local = { .v6 = { 0 } };
	socklen_t len = sizeof(local);
	struct metadata metadata;

	if (getsockname(listener, &local.any, &len))
		die_errno("cannot tell the service's port");
	worker.port = endpoint_port(&local);
	policy_changed(&worker);
	need(metadata_read_from(worker.device, &metadata));
	worker.queue = need(set_net_user(listener, reservation,
					 NETAUTH_CLOEXEC | NETAUTH_NONBLOCK));
	make_environment(&worker, &metadata, uid);
	worker.terms = terms_in(&metadata, worker.port);
	free(metadata.data);
	if (job->pam >= 0)
		worker.pam = pam_attach(job->pam);
	return worker;
}

static void describe_peer(struct peer *peer, int connection)
{
	union endpoint name = { .v6 = { 0 } };
	socklen_t len = sizeof(name);
	const void *mark = memory_mark();

	getpeername(connection, &name.any, &len);
	snprintf(peer->address, sizeof(peer->address), "%s",
		 prefix_text(prefix_of_socket(&name.any)));
	peer->port = endpoint_port(&name);
	memory_release(mark);
}

int worker_accept(struct worker *worker, struct peer *peer)
{
	int connection;

	if (worker->has_served && is_outdated(worker))
		return -ESTALE;
	connection = accept_by_user(worker->queue, NETAUTH_CLOEXEC);
	if (connection == -ENOMEM || connection == -EMFILE || connection == -ENFILE) {
		note_and_pause(netauth_error());
		return -EAGAIN;
	}
	if (connection == -EAGAIN || connection == -ESHUTDOWN)
		return connection;
	need(connection);
	worker->has_served = true;
	describe_peer(peer, connection);
	if (worker->pam < 0 || pam_admits(worker->pam, peer->address, &worker->environment))
		return connection;
	stream_reset(connection);
	return -EAGAIN;
}

void worker_linger(int connection)
{
	struct pollfd input = { .fd = connection, .events = POLLIN };
	char unread[4096];
	int undelivered;

	while (!ioctl(connection, SIOCOUTQ, &undelivered) && undelivered)
		if (poll(&input, 1, LINGER_MS) > 0 && read(connection, unread, sizeof(unread)) <= 0)
			return;
}
