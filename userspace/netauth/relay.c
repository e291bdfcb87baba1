// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/bytes.h"
#include "common/clock.h"
#include "relay.h"

#define BUFFER_SIZE 65536

struct flow {
	int from, to;
	uint8_t *buffer;
	struct bytes pending;
	bool ended;
	int read_error, write_error;
};

static struct pollfd relay_interest(const struct flow *flow)
{
	if (flow->ended)
		return (struct pollfd){ .fd = -1 };
	return flow->pending.len ? (struct pollfd){ flow->to, POLLOUT, 0 } :
				   (struct pollfd){ flow->from, POLLIN, 0 };
}

static int lasting_error(ssize_t result)
{
	return result < 0 && errno != EAGAIN && errno != EINTR ? errno : 0;
}

static void relay_step(struct flow *flow, bool passes_end)
{
	ssize_t len;

	if (!flow->pending.len) {
		len = read(flow->from, flow->buffer, BUFFER_SIZE);
		flow->read_error = lasting_error(len);
		flow->pending = bytes_of(flow->buffer, len > 0 ? len : 0);
		flow->ended = !len;
		if (!len && passes_end)
			shutdown(flow->to, SHUT_WR);
		return;
	}
	len = write(flow->to, flow->pending.data, flow->pending.len);
	flow->write_error = lasting_error(len);
	flow->ended = flow->write_error;
	if (len > 0)
		bytes_take(&flow->pending, len);
}

const char *relay(int connection, int in, int out, const _Atomic uint64_t *deadline)
{
	uint8_t buffers[2][BUFFER_SIZE];
	struct flow up = { .from = in, .to = connection, .buffer = buffers[0] };
	struct flow down = { .from = connection, .to = out, .buffer = buffers[1] };

	while (!up.ended || !down.ended) {
		struct pollfd fds[] = { relay_interest(&up), relay_interest(&down) };
		bool is_last = in != out && down.ended && !up.pending.len;
		int ready = poll(fds, 2, is_last ? 0 : deadline ? ms_until(*deadline) : -1);

		if (!ready && is_last)
			break;
		if (deadline && !ms_until(*deadline)) {
			errno = ETIMEDOUT;
			return "the connection was cut, as it could not be authenticated again";
		}
		if (lasting_error(ready))
			return "cannot wait";
		if (fds[0].revents)
			relay_step(&up, true);
		if (fds[1].revents)
			relay_step(&down, in == out);
		errno = up.read_error ?: down.write_error ?: down.read_error;
		if (errno)
			return up.read_error ? "cannot read the input" :
			       down.write_error ? "cannot write the output" :
						  "the connection was cut";
	}
	/* A write may have taken a reset's error from the reads. EPIPE follows a clean close. */
	errno = up.write_error;
	return errno && errno != EPIPE ? "the connection was cut" : NULL;
}
