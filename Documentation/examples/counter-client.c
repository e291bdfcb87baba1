// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Visits counter-server as the calling user.
 *
 *	cc counter-client.c -o counter-client $(pkg-config --cflags --libs libnetauth)
 *
 * Run it as './counter-client ADDRESS PORT'.
 */
#include <netauth.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct addrinfo *server;
	char reply[256];
	int connection;
	ssize_t len;

	if (argc != 3 || getaddrinfo(argv[1], argv[2], &hints, &server)) {
		fprintf(stderr, "usage: counter-client ADDRESS PORT\n");
		return 2;
	}
	connection = connect_by_user(server->ai_addr, server->ai_addrlen, 0);
	freeaddrinfo(server);
	if (connection < 0) {
		fprintf(stderr, "counter-client: %s\n", netauth_error());
		return 1;
	}
	while ((len = read(connection, reply, sizeof(reply))) > 0)
		fwrite(reply, 1, len, stdout);
	return len < 0;
}
