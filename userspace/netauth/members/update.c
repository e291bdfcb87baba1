// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/input.h"
#include "lines.h"
#include "netauth/stream.h"
#include "update.h"

#define FIRST_SIZE 65536

const struct authority *need_authority(const struct enrolled *own)
{
	if (!own->authority)
		die(STATUS_NOT_READY, "%s names no authority; run 'netauth join' first", own->path);
	return own->authority;
}

struct offer offer_from_file(const char *path)
{
	return (struct offer){ .source = input_name(path), .text = words_read_file(path) };
}

/* NULL, with errno set, if it fails. The deadline is for each step in which the size doubles. */
static const char *read_answer(int fd)
{
	size_t len = 0, room = FIRST_SIZE;
	uint8_t *data = xalloc(room);

	for (;;) {
		ssize_t more = stream_read(fd, data + len, room - len,
					   now_ms() + ROSTER_PATIENCE_MS * (room / FIRST_SIZE));

		if (more < 0)
			return NULL;
		len += more;
		if (len < room)
			return xtext(bytes_of(data, len));
		errno = EFBIG;
		if (room >= WORDS_MAX_MIB << 20)
			return NULL;
		room *= 2;
		data = memcpy(xalloc(room), data, len);
	}
}

/* The question is the last line of the roster that this host has, or as many zeros. */
static const char *ask_authority(struct prefix address, const char *interface,
				 const struct roster *held)
{
	const char *question = held ? strchr(held->text, '\0') - ROSTER_END_SIZE :
				      xalloc(ROSTER_END_SIZE), *answer = NULL;
	uint64_t deadline = now_ms() + ROSTER_PATIENCE_MS;
	int error, fd = stream_connect(address, ROSTER_PORT, interface, deadline);

	if (fd < 0)
		return NULL;
	if (stream_write(fd, bytes_of(question, ROSTER_END_SIZE), deadline))
		answer = read_answer(fd);
	error = errno;
	close(fd);
	errno = error;
	return answer;
}

static bool offer_refuse(struct offer *offer, enum status status, const char *problem)
{
	*offer = (struct offer){ .source = offer->source, .problem = problem, .status = status };
	return false;
}

struct offer offer_from_authority(const struct enrolled *own, const char *interface)
{
	const struct prefixes *at = &need_authority(own)->host.addresses;
	const struct roster *held = roster_read(own);
	struct offer offer = { 0 };

	if (!at->count)
		die(STATUS_USAGE, "the authority has no address; give a roster's FILE");
	offer.source = xformat("the authority at %s", prefix_text(at->at[0]));
	offer.text = ask_authority(at->at[0], interface, held);
	if (!offer.text)
		offer_refuse(&offer, STATUS_NOT_READY,
			     xformat("cannot reach %s: %s; it must have enrolled this host, and "
				     "have a policy loaded", offer.source, strerror(errno)));
	else if (held && !strcmp(offer.text, ROSTER_UNCHANGED))
		offer.text = NULL;
	return offer;
}

bool offer_take(struct offer *offer, struct enrolled *own)
{
	const struct roster *held, *roster;
	enum status status = STATUS_CONFLICT;
	const char *problem;

	if (!offer->text)
		return false;
	held = roster_read(own);
	roster = roster_parse(offer->source, offer->text, &need_authority(own)->key, &problem);
	if (!roster)
		status = STATUS_BAD_INPUT;
	else if (held && !strcmp(held->text, roster->text))
		return false;
	else if (held && roster->serial <= held->serial)
		problem = xformat("it is number %u, and this host has number %u", roster->serial,
				  held->serial);
	/* With nothing to compare it to, its date is all that shows that it is no replay. */
	else if (!held && has_expired(roster_due(roster)))
		problem = xformat("it has been stale since %s", date_text(roster_due(roster)));
	if (problem)
		return offer_refuse(offer, status, xformat("the roster from %s is refused: %s",
							   offer->source, problem));
	roster_keep(roster, own);
	return true;
}

void offer_report(const struct offer *offer)
{
	const struct roster *roster;

	if (offer->problem)
		die(offer->status, "%s; nothing has changed", offer->problem);
	roster = roster_read(enrolled_read(true));
	if (!roster)
		die(STATUS_NOT_READY, "this host has no roster");
	printf("roster %u, signed on %s\n", roster->serial, date_text(roster->signed_at));
	if (has_expired(roster_due(roster)))
		note("it has been stale since %s", date_text(roster_due(roster)));
}
