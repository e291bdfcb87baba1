// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper.h"

#include <errno.h>
#include <ncr/token.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "zia/attest/carrier.h"

#define RETRY_MS	1000	/* after a refusal, so that an approval takes effect soon */
#define FAILURE_MS	5000
#define NEVER		UINT64_MAX

struct keeper {
	uint32_t token;
	struct prover *prover;

	/* What the status file says. */
	uint8_t handshake[DIGEST_SIZE];
	struct attest_status published;
};

bool take_events(int watch, uint32_t token)
{
	struct ncr_token_event events[64];
	ssize_t len = read(watch, events, sizeof(events));
	bool ours = false;

	if (len < 0 && errno != EINTR && errno != EAGAIN)
		die_errno("cannot watch the tokens");
	for (ssize_t i = 0; i < len / (ssize_t)sizeof(*events); i++)
		ours |= events[i].token == token;
	return ours;
}

/* A new session or a lost lease ends the wait early. */
static void wait_until(int watch, uint32_t token, uint64_t deadline)
{
	for (uint64_t now = now_ms(); now < deadline; now = now_ms())
		if (poll(&(struct pollfd){ watch, POLLIN, 0 }, 1,
			 deadline == NEVER ? -1 : (int)(deadline - now)) > 0 &&
		    take_events(watch, token))
			return;
}

static void keeper_publish(struct keeper *keeper, const struct ncr_token_status *token,
			   const struct attest_status *status)
{
	char sentence[ATTEST_SENTENCE_SIZE];
	int err;

	if (!memcmp(keeper->handshake, token->handshake_hash, DIGEST_SIZE) &&
	    !memcmp(&keeper->published, status, offsetof(struct attest_status, detail)) &&
	    !strcmp(keeper->published.detail, status->detail))
		return;
	/* The name of a file may be a secret, and the system's log is for keeps. */
	if (status->verdict != keeper->published.verdict)
		note("token '%s': %s", token->name,
		     status->verdict == VERDICT_UNAPPROVED || status->verdict == VERDICT_VIOLATION ?
		     verdict_meaning(status->verdict) : attest_status_sentence(sentence, status));

	keeper->published = *status;
	memcpy(keeper->handshake, token->handshake_hash, DIGEST_SIZE);
	err = attest_status_write(keeper->token, token->now.uid, token->handshake_hash, status);
	if (err)
		note("cannot write in " ATTEST_RUN_FOLDER ": %s", strerror(-err));
}

/* Returns when the next one is due. Half of the period leaves the other half for the TPM. */
static uint64_t keeper_refresh(struct keeper *keeper, const struct ncr_token_status *token)
{
	struct attest_status status = { .verdict = VERDICT_TOKEN_FAILED };
	uint64_t start = now_ms(), half;
	int err = prover_refresh(keeper->prover, token->handshake_hash, &status);

	if (err == -ENOMEDIUM || err == -ENXIO)
		return start + RETRY_MS;
	if (err) {
		strncpy(status.detail, strerror(-err), DETAIL_MAX);
		status.period = keeper->published.period;
	}
	keeper_publish(keeper, token, &status);

	half = MAX(status.period, 1) * 500ULL;
	if (status.verdict == VERDICT_GOOD)
		return start + MIN(half, (uint64_t)INT32_MAX);
	return status.verdict == VERDICT_HOST_FAILED ? now_ms() + FAILURE_MS : start + RETRY_MS;
}

void keep_attesting(uint32_t token)
{
	struct keeper keeper = { .token = token, .published.verdict = VERDICT_CONTINUE };
	int watch = must(ncr_token_watch(kernel()), "cannot watch the tokens"), err;
	struct ncr_token_status status;

	keeper.prover = prover_for_token(&keeper.token);
	while (!(err = ncr_token_status(kernel(), token, &status))) {
		const void *mark = memory_mark();
		bool present = status.now.state == NCR_TOKEN_PRESENT;

		wait_until(watch, token, present ? keeper_refresh(&keeper, &status) : NEVER);
		memory_release(mark);
	}
	if (err != -ENXIO)
		must(err, "cannot ask about token %u", token);
	attest_status_remove(token);
	prover_free(keeper.prover);
}
