// SPDX-License-Identifier: GPL-2.0-or-later
#include <poll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/report.h"
#include "conversation.h"
#include "zia/shared/sighting.h"

#define REPEAT_MS		200
#define REPEATS_PER_ADDRESS	5

struct conversation conversation_start(const char *address, const uint8_t *token_key)
{
	struct conversation talk = { .socket = -1, .radio.token_key = token_key };

	if (!address_parse(&talk.address, address))
		die(STATUS_USAGE, "'%s' is not an address; write %s", address, ADDRESS_FORMS);
	radio_start(&talk.radio);
	random_fill(&talk.number, sizeof(talk.number));
	return talk;
}

void conversation_end(struct conversation *talk)
{
	if (talk->socket >= 0)
		close(talk->socket);
	talk->socket = -1;
	radio_stop(&talk->radio);
}

/* A stranger's beacon can say that it is pairing too. The code then shows the mistake. */
static int connect_radio(struct conversation *talk, uint64_t deadline)
{
	struct pollfd fds[RADIO_FDS];

	while (radio_channel(&talk->radio) < 0 && ms_until(deadline)) {
		int timeout = radio_watch(&talk->radio, fds);

		poll(fds, RADIO_FDS, MIN(timeout, ms_until(deadline)));
		radio_serve(&talk->radio, fds);
	}
	talk->trouble = talk->radio.trouble ?: "it is not in range";
	return dup(radio_channel(&talk->radio));
}

/* Where zia-link has last reached the token takes turns with the address that was given. */
static void conversation_connect(struct conversation *talk, uint64_t deadline)
{
	const uint8_t *key = talk->radio.token_key;
	unsigned int turn = talk->turn++;

	if (talk->socket >= 0)
		close(talk->socket);
	talk->socket = key && !(turn % 2) ? sighting_connect(key) : -1;
	if (talk->socket >= 0)
		return;
	if (talk->address.kind == ADDRESS_BLUETOOTH)
		talk->socket = connect_radio(talk, deadline);
	else
		talk->socket = address_connect(&talk->address, key ? turn / 2 : turn, &talk->trouble);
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
		if (!ms_until(deadline) || fd.revents & POLLHUP)
			break;
	}
	poll(NULL, 0, ms_until(deadline));
	return false;
}

bool conversation_ask(struct conversation *talk, struct bytes question, void *answer, size_t size,
		      unsigned int patience_ms)
{
	uint8_t type = question.data[offsetof(struct ncr_wire_header, type)];
	uint64_t deadline = now_ms() + patience_ms;
	unsigned int repeats = 0;

	do {
		if (!talk->answered && !(repeats++ % REPEATS_PER_ADDRESS))
			conversation_connect(talk, deadline);
		if (talk->socket >= 0)
			talk->trouble = "it does not answer";
		send(talk->socket, question.data, question.len, MSG_NOSIGNAL);
		if (conversation_await(talk, type + 1, answer, size)) {
			talk->answered = true;
			return true;
		}
	} while (ms_until(deadline));
	return false;
}
