// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/options.h"
#include "common/report.h"
#include "door.h"
#include "netauth/stream.h"
#include "peer.h"

static int listen_at(const void *name, socklen_t len, const char *text)
{
	int fd = stream_socket(((const struct sockaddr *)name)->sa_family, NULL);
	const int on = 1;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, name, len) || listen(fd, SOMAXCONN))
		die_errno("cannot listen on %s", text);
	return fd;
}

/* That of a proxy which has ended. */
static void remove_if_dead(const struct sockaddr_un *name)
{
	int fd = stream_socket(AF_UNIX, NULL);
	struct stat st;

	if (!lstat(name->sun_path, &st) && S_ISSOCK(st.st_mode) && st.st_uid == geteuid() &&
	    connect(fd, (const struct sockaddr *)name, sizeof(*name)) && errno == ECONNREFUSED)
		unlink(name->sun_path);
	close(fd);
}

static int listen_at_path(const char *path)
{
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	mode_t mask;
	int fd;

	if (strlen(path) >= sizeof(name.sun_path))
		die(STATUS_USAGE, "a socket's path has at most %zu bytes",
		    sizeof(name.sun_path) - 1);
	memcpy(name.sun_path, path, strlen(path));
	remove_if_dead(&name);
	mask = umask(0177);
	fd = listen_at(&name, sizeof(name), path);
	umask(mask);
	return fd;
}

static int listen_at_port(const char *text)
{
	const char *colon = strrchr(text, ':'), *number = colon ? colon + 1 : text;
	const char *host = colon ? xformat("%.*s", (int)(colon - text), text) : "localhost";
	struct prefix address, v4, v6;
	struct sockaddr_storage name;
	uint32_t port;

	if (!PEER_UID_WORKS)
		die(STATUS_USAGE, "this system does not tell who connects to a port; give the path "
		    "of a Unix socket");
	if (!parse_number(number, &port) || !port || port > UINT16_MAX)
		die(STATUS_USAGE, "'%s' is not a port from 1 to 65535", number);
	prefix_parse("127.0.0.0/8", &v4);
	prefix_parse("::1", &v6);
	if (!prefix_parse(strcmp(host, "localhost") ? host : "127.0.0.1", &address) ||
	    address.len != 128 || (prefix_order(address, v4) && prefix_order(address, v6)))
		die(STATUS_USAGE, "%s is not a loopback address; only there can the proxy tell who "
		    "connects", host);
	return listen_at(&name, prefix_to_socket(address, port, &name), text);
}

struct door door_open(const char *text)
{
	bool is_tcp = !strchr(text, '/');

	return (struct door){ is_tcp ? listen_at_port(text) : listen_at_path(text), is_tcp };
}

/* A Unix socket's mode has kept the others out. */
bool door_admits(struct door door, int client)
{
	uid_t uid = geteuid();

	if (door.is_tcp && !peer_uid(client, &uid))
		note("refused a connection whose owner is unknown: %s", strerror(errno));
	else if (uid != geteuid())
		note("refused a connection from uid %u; this proxy is only for uid %u", uid,
		     geteuid());
	else
		return true;
	return false;
}
