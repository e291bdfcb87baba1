/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libnetauth: connections that carry their user's identity.
 *
 *	listener = netauth_listen(NULL, "7000", 0);
 *	for (;;) {
 *		reservation = pre_accept(listener, NULL, 0);
 *		if (!fork()) {
 *			queue = set_net_user(listener, reservation, 0);
 *			while ((connection = accept_by_user(queue, 0)) >= 0)
 *				serve(connection);
 *			exit(0);
 *		}
 *		close(reservation);
 *	}
 *
 * A function returns a descriptor, or a negative errno, and then netauth_error()
 * says why. <linux/netauth.h> lists the errors. @flags apply to the descriptor
 * that is returned. A call waits unless the descriptor that it is given has
 * O_NONBLOCK; then it gives -EAGAIN, and poll() reports POLLIN when it is ready.
 *
 * A @service is a port's number, or the name of a service in this host's policy.
 */
#ifndef NETAUTH_H
#define NETAUTH_H

#include <sys/socket.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NETAUTH_CLOEXEC		(1 << 0)
#define NETAUTH_NONBLOCK	(1 << 1)
/* For netauth_listen(): a worker for each connection, in place of one for each user. */
#define NETAUTH_PER_CONNECTION	(1 << 4)

/* One sentence on this thread's last failure: the cause, and what to do if that is known. */
const char *netauth_error(void);

/*
 * Makes a socket, connects it and authenticates the effective user, with that
 * user's key from the key store. -ENOKEY if there is none. With NETAUTH_NONBLOCK
 * it returns at once: wait for POLLOUT, and call netauth_connected().
 */
int connect_by_user(const struct sockaddr *address, socklen_t len, int flags);
/* Zero if the user is authenticated, -EINPROGRESS while that goes on, or else why it failed. */
int netauth_connected(int connection);
/*
 * connect_by_user() to each address of @host in turn. An enrolled host's name comes
 * before any other. It always waits for the result.
 */
int netauth_connect(const char *host, const char *service, int flags);
/* An unconnected socket, to set options on or to bind. connect(2) then authenticates. */
int netauth_socket(int family, int flags);

/* With @address NULL, it listens on every address of IPv4 and IPv6. */
int netauth_listen(const char *address, const char *service, int flags);

/*
 * Waits for an authenticated user who has no worker, and returns a reservation.
 * If its last copy is closed unused, the user is offered again. @uid may be NULL.
 */
int pre_accept(int listener, uid_t *uid, int flags);

/*
 * Makes the caller the reserved user, or the service's shared account, confines it
 * to the service's file trees, and returns the user's queue.
 *
 * The caller has one thread, and either made the reservation or is the child of the
 * process that did. Success closes @listener and @reservation. After a failure the
 * caller may have changed user, but has no way to a connection, and should exit.
 */
int set_net_user(int listener, int reservation, int flags);

/* Returns the user's next connection. -ESHUTDOWN says that no more will come. */
int accept_by_user(int queue, int flags);

#ifdef __cplusplus
}
#endif

#endif /* NETAUTH_H */
