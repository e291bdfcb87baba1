/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A worker of 'netauth serve': a process that has become one user, and takes their connections. */
#ifndef NETAUTH_WORKER_H
#define NETAUTH_WORKER_H

#include <linux/netauth.h>
#include <netdb.h>
#include <stdnoreturn.h>
#include <sys/types.h>

#include "netauth/list.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

struct job {
	const char *path;
	char **argv;
	unsigned int limit;	/* of connections at once */
	uint32_t idle_ms;	/* with --per-user; zero for the policy's period */
	int pam;		/* the way to PAM's helper, or -1 */
};

struct environment {
	char **at;
	size_t count;
};

struct worker {
	const struct job *job;
	struct environment environment;
	int queue, device;
	int pam;		/* its own session, or -1 */
	uint16_t port;
	bool has_served;
	uint8_t digest[NETAUTH_DIGEST_SIZE];	/* of the policy that it last saw */
	const char *terms;			/* its groups and trees, in the one that made it */
};

struct peer {
	char address[NI_MAXHOST];
	int port;
};

/* The two kinds of worker. @uid is that of the reservation. */
noreturn void run_per_connection(const struct job *job, int listener, uid_t uid, int reservation);
noreturn void run_per_user(const struct job *job, int listener, uid_t uid, int reservation);

/* Changes user. After this the service's file trees bind. */
struct worker worker_begin(const struct job *job, int listener, uid_t uid, int reservation);
/* A connection that PAM admits; -EAGAIN; -ESHUTDOWN; or -ESTALE if a new worker should go on. */
int worker_accept(struct worker *worker, struct peer *peer);
/* Closing with input unread sends a reset, which drops the output that has not been delivered. */
void worker_linger(int connection);

/* @setting is NAME=VALUE, and replaces any other of that name. */
void environment_put(struct environment *environment, char *setting);

#endif /* NETAUTH_WORKER_H */
