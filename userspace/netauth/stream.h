/* SPDX-License-Identifier: GPL-2.0-or-later */
/* TCP with deadlines, which are now_ms() values. Failures set errno. Any thread may call these. */
#ifndef NETAUTH_STREAM_H
#define NETAUTH_STREAM_H

#include <sys/types.h>

#include "prefix.h"

/* Non-blocking. It keeps to @interface, unless that is NULL or the system has no such option. */
int stream_socket(int family, const char *interface);
int stream_connect(struct prefix address, uint16_t port, const char *interface, uint64_t deadline);
/* Non-blocking too. */
int stream_accept(int listener);

/* The result is less than @size only at the end of the stream. */
ssize_t stream_read(int fd, void *buffer, size_t size, uint64_t deadline);
bool stream_write(int fd, struct bytes data, uint64_t deadline);

/* Closes it so that the other end cannot take a failure for the end of the data. */
void stream_reset(int fd);

#endif /* NETAUTH_STREAM_H */
