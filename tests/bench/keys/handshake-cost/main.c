// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: handshake-cost PORT SERVER_PID CERTIFICATE
 *
 * Prints the mean nanoseconds that this process of a server on loopback runs for one connection:
 * a full TLS 1.3 handshake, which is verified, and an orderly end.
 */
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include "meter.h"

#define WARM_UP	4
#define COUNT	40

static struct sockaddr_in address = { .sin_family = AF_INET };
static SSL_CTX *ctx;

static void shake_hands(int round __attribute__((unused)))
{
	int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
	SSL *ssl = SSL_new(ctx);
	char rest[4096];

	if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) ||
	    connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "cannot connect");
	need_openssl(ssl && SSL_set_fd(ssl, fd), "start a connection");
	need_openssl(SSL_connect(ssl), "finish the handshake");
	SSL_shutdown(ssl);
	while (read(fd, rest, sizeof(rest)) > 0)
		;
	SSL_free(ssl);
	close(fd);
}

int main(int argc, char **argv)
{
	clockid_t server;

	if (argc != 4 || clock_getcpuclockid(meter_number(argv[2]), &server))
		errx(2, "usage: handshake-cost PORT SERVER_PID CERTIFICATE");
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	address.sin_port = htons(meter_number(argv[1]));

	ctx = SSL_CTX_new(TLS_client_method());
	need_openssl(ctx && SSL_CTX_set_min_proto_version(ctx, TLS1_3_VERSION), "use TLS 1.3");
	/* A dearer exchange, which the machine may prefer, would hide the signature. */
	need_openssl((int)SSL_CTX_set1_groups_list(ctx, "X25519"), "use X25519");
	need_openssl(SSL_CTX_load_verify_file(ctx, argv[3]), "read the certificate");
	SSL_CTX_set_verify(ctx, SSL_VERIFY_PEER, NULL);
	meter_on(server, shake_hands, WARM_UP, COUNT);
	return 0;
}
