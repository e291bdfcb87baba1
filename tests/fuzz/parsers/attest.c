// SPDX-License-Identifier: GPL-2.0-or-later
/* What a token takes from a host: quotes, IMA logs and criteria. */
#include <stdlib.h>

#include "target.h"
#include "zia/attest/host.h"

/* seeds.py knows these, and that the handshake's hash is zeros. */
static const char approved[] = CRITERIA_HEADING "\n"
	"pcr 0 any\npcr 1 any\npcr 2 any\npcr 3 any\npcr 4 any\n"
	"pcr 5 any\npcr 6 any\npcr 7 any\npcr 8 any\n"
	"pcr 9 0000000000000000000000000000000000000000000000000000000000000000\n"
	"4141414141414141414141414141414141414141414141414141414141414141 /bin/a\n"
	"require /bin/a\n";
static const uint8_t zeros[ATTEST_KEY_SIZE];
static const struct point generator = {
	"\x6b\x17\xd1\xf2\xe1\x2c\x42\x47\xf8\xbc\xe6\xe5\x63\xa4\x40\xf2"
	"\x77\x03\x7d\x81\x2d\xeb\x33\xa0\xf4\xa1\x39\x45\xd8\x98\xc2\x96",
	"\x4f\xe3\x42\xe2\xfe\x1a\x7f\x9b\x8e\xe7\xeb\x4a\x7c\x0f\x9e\x16"
	"\x2b\xce\x33\x57\x6b\x31\x5e\xce\xcb\xb6\x40\x68\x37\xbf\x51\xf5",
};

static void enrol(const struct host *host)
{
	const struct tpm_keys keys = { generator, generator };
	const char *folder = host->folder;

	if (record_make_folder(folder) || record_forget(folder) ||
	    record_write_keys(folder, RECORD_ENROLLED, &keys) ||
	    record_write(folder, RECORD_CRITERIA, bytes_of_string(approved)))
		abort();
}

/* The copy ends where the request does, so that reading past it is seen. */
static bool ask(struct attest_state *session, uint64_t now, struct bytes request)
{
	uint8_t *copy = malloc(request.len), answer[ATTEST_REPLY_MAX];
	struct attest_reply reply;
	uint32_t lease;
	size_t len;

	assert(copy);
	memcpy(copy, request.data, request.len);
	len = attest_session_answer(session, now, copy, request.len, answer);
	free(copy);
	if (!attest_reply_parse(&reply, bytes_of(answer, len)))
		abort();
	lease = attest_session_lease(session, now);
	assert(lease <= reply.period * 1000);
	assert(!lease || session->proven.present);
	/* The host's side reads replies. */
	attest_reply_parse(&reply, request);
	return lease;
}

/*
 * The input is requests, each after a 16-bit length and a byte. That byte's low bit chooses one of
 * two sessions, and the others say how much time has passed. Accepted means that a lease was won.
 */
bool fuzz_attest(const uint8_t *data, size_t len)
{
	struct attest_verifier *verifier = attest_verifier_new(".", zeros);
	struct reader in = READER(bytes_of(data, len));
	struct attest_state *sessions[2];
	bool leased = false;
	uint64_t now = 1;

	for_each_row(session, sessions) {
		*session = attest_session_new(verifier, zeros, "laptop", zeros);
		assert(*session);
	}
	enrol(sessions[0]->host);
	while (in.rest.len > 2) {
		size_t size = get_u16(&in);
		uint8_t how = get_u8(&in);

		now += how / 2 * 100;
		size = size < in.rest.len ? size : in.rest.len;
		leased |= ask(sessions[how & 1], now, get_view(&in, size));
	}
	for_each_row(session, sessions)
		attest_session_free(*session);
	attest_verifier_free(verifier);
	return leased;
}

/* The canonical form, which an authority signs, reads as itself. */
bool fuzz_criteria(const uint8_t *data, size_t len)
{
	struct criteria first = {}, again = {};
	char error[CRITERIA_ERROR_SIZE], *text, *same;

	if (!criteria_parse(&first, bytes_of(data, len), error))
		return false;
	text = criteria_format(&first);
	if (!text || !criteria_parse(&again, bytes_of_string(text), error))
		abort();
	same = criteria_format(&again);
	assert(same && !strcmp(text, same) && first.count == again.count);
	free(text);
	free(same);
	criteria_free(&first);
	criteria_free(&again);
	return true;
}
