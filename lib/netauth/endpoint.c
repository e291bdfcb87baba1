// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdio.h>
#include <string.h>

#include "endpoint.h"
#include "failure.h"

int endpoint_resolve(const char *host, int port, struct addrinfo **found)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	char number[sizeof("65535")], bare[NI_MAXHOST];
	size_t len = strlen(host);
	int error;

	if (len > 2 && len < sizeof(bare) && *host == '[' && host[len - 1] == ']') {
		snprintf(bare, sizeof(bare), "%.*s", (int)len - 2, host + 1);
		host = bare;
	}
	snprintf(number, sizeof(number), "%hu", (unsigned short)port);
	error = getaddrinfo(host, number, &hints, found);
	return error ? failure(ENOENT, "cannot find the host '%s': %s", host,
			       gai_strerror(error)) : 0;
}
