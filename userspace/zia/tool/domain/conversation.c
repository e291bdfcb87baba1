// SPDX-License-Identifier: GPL-2.0-or-later
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/report.h"
#include "conversation.h"

#define REPEAT_MS		200
#define REPEATS_PER_ADDRESS	5

struct conversation conversation_start(const char *address)
{
	struct conversation talk = { .socket = -1 };

	if (!address_parse(&talk.address, address))
		die(STATUS_USAGE, "'%s' is not an address; write %s", address, ADDRESS_FORMS);
	random_fill(&talk.number, sizeof(talk.number));
	return talk;
}

void conversation_end(struct conversation *talk)
{
	if (talk->socket >= 0)
		close(talk->socket);
	talk->socket = -1;
}

static bool conversation_await(struct conversation *talk, uint8_t type, void *answer, size_t size)
{
	struct pollfd fd = { talk->socket, POLLIN, 0 };
	uint64_t deadline = now_ms() + REPEAT_MS;
	struct ncr_wire_header header;

	while (poll(&fd, 1, ms_until(deadline)) > 0) {
		if (recv(fd.fd, answer, size, MSG_TRUNC) == (ssize_t)size &&
		    wire_header_parse(&header, bytes_of(answer, size)) && header.type == type &&
		    header.session == talk->number)
			return true;
		if (!ms_until(deadline))
			break;
	}
	return false;
}

bool conversation_ask(struct conversation *talk, struct bytes question, void *answer, size_t size,
		      unsigned int patience_ms)
{
	uint8_t type = question.data[offsetof(struct ncr_wire_header, type)];
	uint64_t deadline = now_ms() + patience_ms;
	unsigned int repeats = 0;

	do {
		if (!talk->answered && !(repeats++ % REPEATS_PER_ADDRESS)) {
			conversation_end(talk);
			talk->socket = address_connect(&talk->address, talk->turn++,
						       &talk->trouble);
		}
		if (talk->socket >= 0)
			talk->trouble = "it does not answer";
		send(talk->socket, question.data, question.len, 0);
		if (conversation_await(talk, type + 1, answer, size)) {
			talk->answered = true;
			return true;
		}
	} while (ms_until(deadline));
	return false;
}
