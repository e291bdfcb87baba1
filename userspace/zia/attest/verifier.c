// SPDX-License-Identifier: GPL-2.0-or-later
/* The verifier's public calls, and the table of requests. */
#include <sodium.h>
#include <stdarg.h>
#include <stdlib.h>

#include "common/memory.h"
#include "host.h"

static enum verdict (*const answers[])(struct exchange *) = {
	[ATTEST_CHALLENGE] = answer_challenge,
	[ATTEST_QUOTE] = answer_quote,
	[ATTEST_LOG] = answer_log,
	[ATTEST_OFFER] = answer_offer,
	[ATTEST_ACTIVATE] = answer_activate,
	[ATTEST_PROPOSE] = answer_propose,
};

struct attest_verifier *attest_verifier_new(const char *token_dir,
					    const uint8_t authority[ATTEST_KEY_SIZE])
{
	struct attest_verifier *verifier = calloc(1, sizeof(*verifier));

	if (!verifier || sodium_init() < 0 ||
	    asprintf(&verifier->folder, "%s/" RECORD_FOLDER, token_dir) < 0) {
		free(verifier);
		return NULL;
	}
	memcpy(verifier->authority, authority, ATTEST_KEY_SIZE);
	return verifier;
}

void attest_verifier_free(struct attest_verifier *verifier)
{
	struct host *next;

	if (!verifier)
		return;
	for (struct host *host = verifier->hosts; host; host = next) {
		next = host->next;
		host_free(host);
	}
	free(verifier->folder);
	free(verifier);
}

void attest_verifier_forget(struct attest_verifier *verifier,
			    const uint8_t host_key[ATTEST_KEY_SIZE])
{
	struct host *host = host_get(verifier, host_key);
	const void *mark = memory_mark();

	if (!host)
		return;
	record_forget(host->folder);
	host_refresh(host);
	memory_release(mark);
}

struct attest_state *attest_session_new(struct attest_verifier *verifier,
					const uint8_t host_key[ATTEST_KEY_SIZE],
					const char *host_name,
					const uint8_t handshake[ATTEST_HANDSHAKE_SIZE])
{
	struct host *host = host_get(verifier, host_key);
	struct attest_state *session = host ? calloc(1, sizeof(*session)) : NULL;

	if (!session)
		return NULL;
	snprintf(host->name, sizeof(host->name), "%s", host_name);
	memcpy(session->handshake, handshake, ATTEST_HANDSHAKE_SIZE);
	session->host = host;
	session->next = host->sessions;
	host->sessions = session;
	return session;
}

void attest_session_free(struct attest_state *session)
{
	struct attest_state **link;

	if (!session)
		return;
	for (link = &session->host->sessions; *link != session;)
		link = &(*link)->next;
	*link = session->next;
	free(session->proposal.text);
	sodium_memzero(session, sizeof(*session));
	free(session);
}

enum verdict explain(struct writer *body, enum verdict verdict, const char *fmt, ...)
{
	char detail[DETAIL_MAX + 1];
	va_list args;

	va_start(args, fmt);
	vsnprintf(detail, sizeof(detail), fmt, args);
	va_end(args);
	put_bytes(body, detail, strlen(detail));
	return verdict;
}

static enum verdict verifier_answer(struct exchange *exchange)
{
	uint8_t version = get_u8(&exchange->in), type = get_u8(&exchange->in);

	if (exchange->in.failed)
		return VERDICT_MALFORMED;
	if (version != ATTEST_VERSION)
		return VERDICT_VERSION;
	if (type >= ARRAY_SIZE(answers) || !answers[type] ||
	    exchange->in.rest.len > ATTEST_REQUEST_MAX - 2)
		return VERDICT_MALFORMED;
	return answers[type](exchange);
}

size_t attest_session_answer(struct attest_state *session, uint64_t now, const uint8_t *request,
			     size_t len, uint8_t reply[ATTEST_REPLY_MAX])
{
	struct writer out = WRITER(reply, ATTEST_REPLY_MAX);
	struct host *host = session->host;
	uint8_t body[DETAIL_MAX];
	struct exchange exchange = {
		session, host, now, READER(bytes_of(request, len)), WRITER(body, sizeof(body)),
	};
	const void *mark = memory_mark();
	enum verdict verdict;

	host_refresh(host);
	verdict = verifier_answer(&exchange);
	memory_release(mark);
	put_attest_reply(&out, &(struct attest_reply){
		verdict, host_period(host), host->log.entries, host->log.findings.unapproved,
		written(&exchange.body),
	});
	return out.len;
}

uint32_t attest_session_lease(struct attest_state *session, uint64_t now)
{
	const void *mark = memory_mark();
	uint8_t body[DETAIL_MAX];

	if (!session->proven.present)
		return 0;
	host_refresh(session->host);
	memory_release(mark);
	if (judge(session, now, &WRITER(body, sizeof(body))) != VERDICT_GOOD)
		return 0;
	return host_period(session->host) * 1000 - (now - session->proven.since);
}
