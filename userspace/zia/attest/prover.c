// SPDX-License-Identifier: GPL-2.0-or-later
#include "prover.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#include "verifier.h"

/* Enough for: the counters are new, the log is long, the token's copy is wrong, and success. */
#define MAX_QUOTES 5

/* What a step returns when the host is at fault, and has said why. */
#define HOST_FAILED 1

struct prover {
	const char *tpm_path, *log_path;
	attest_carrier_t *carry;
	void *context;

	struct tpm tpm;
	struct ima_reader log;
	bool has_boot;
	struct boot_pcrs boot;
	bool resent;		/* the whole log, and no quote has matched since */

	struct writer request;
	uint8_t request_space[ATTEST_REQUEST_MAX];
	struct attest_reply reply;
	uint8_t reply_space[ATTEST_REPLY_MAX];
};

struct prover *prover_new(const char *tpm_path, const char *log_path, attest_carrier_t *carry,
			  void *context)
{
	struct prover *prover = sodium_init() < 0 ? NULL : malloc(sizeof(*prover));

	if (prover)
		*prover = (struct prover){
			.tpm_path = tpm_path, .log_path = log_path, .carry = carry,
			.context = context, .log.fd = -1,
		};
	return prover;
}

void prover_free(struct prover *prover)
{
	tpm_close(&prover->tpm);
	ima_reader_close(&prover->log);
	free(prover);
}

/* @why is no longer than DETAIL_MAX. */
static int prover_fail(struct prover *prover, const char *why)
{
	size_t len = strlen(why);

	memcpy(prover->reply_space, why, len);
	prover->reply = (struct attest_reply){
		.verdict = VERDICT_HOST_FAILED, .body = bytes_of(prover->reply_space, len),
	};
	return HOST_FAILED;
}

static int tpm_failed(struct prover *prover)
{
	tpm_close(&prover->tpm);
	prover->has_boot = false;
	return prover_fail(prover, prover->tpm.error);
}

static int log_failed(struct prover *prover, int err)
{
	char why[DETAIL_MAX];

	ima_reader_close(&prover->log);
	snprintf(why, sizeof(why), "cannot read %s: %s", prover->log_path, strerror(-err));
	return prover_fail(prover, why);
}

static struct writer *prover_begin(struct prover *prover, enum attest_request type)
{
	prover->request = WRITER(prover->request_space, sizeof(prover->request_space));
	put_u8(&prover->request, ATTEST_VERSION);
	put_u8(&prover->request, type);
	return &prover->request;
}

/* @data_len is what a reply of VERDICT_CONTINUE must bring. */
static int prover_ask(struct prover *prover, size_t data_len)
{
	ssize_t len = prover->carry(prover->context, prover->request.data, prover->request.len,
				    prover->reply_space, sizeof(prover->reply_space));

	if (len < 0)
		return len;
	if (!attest_reply_parse(&prover->reply, bytes_of(prover->reply_space, len)) ||
	    (prover->reply.verdict == VERDICT_CONTINUE && prover->reply.body.len != data_len))
		return -EBADMSG;
	return 0;
}

static int prover_offer(struct prover *prover)
{
	struct tpm_keys keys = { .attestation = prover->tpm.attestation };
	uint8_t secret[CREDENTIAL_SECRET_SIZE];
	struct credential credential;
	int err;

	if (!tpm_endorsement_key(&prover->tpm, &keys.endorsement))
		return tpm_failed(prover);
	put_bytes(prover_begin(prover, ATTEST_OFFER), &keys, sizeof(keys));
	err = prover_ask(prover, sizeof(credential));
	if (err || prover->reply.verdict != VERDICT_CONTINUE)
		return err;

	memcpy(&credential, prover->reply.body.data, sizeof(credential));
	if (!tpm_activate(&prover->tpm, &credential, secret))
		return tpm_failed(prover);
	put_bytes(prover_begin(prover, ATTEST_ACTIVATE), secret, sizeof(secret));
	err = prover_ask(prover, 0);
	sodium_memzero(secret, sizeof(secret));
	sodium_memzero(prover->request.data, prover->request.len);
	return err;
}

static int prover_quote(struct prover *prover, const uint8_t handshake[DIGEST_SIZE])
{
	uint8_t qualifier[DIGEST_SIZE];
	int err;

	if (!prover->tpm.sys && !tpm_open(&prover->tpm, prover->tpm_path))
		return tpm_failed(prover);
	if (!prover->has_boot && !tpm_read_boot_pcrs(&prover->tpm, &prover->boot))
		return tpm_failed(prover);
	prover->has_boot = true;

	put_bytes(prover_begin(prover, ATTEST_CHALLENGE), &prover->tpm.attestation,
		  sizeof(struct point));
	err = prover_ask(prover, ATTEST_NONCE_SIZE);
	if (!err && prover->reply.verdict == VERDICT_UNKNOWN_TPM)
		return prover_offer(prover);
	if (err || prover->reply.verdict != VERDICT_CONTINUE)
		return err;

	quote_qualifier(qualifier, prover->reply.body.data, handshake);
	put_bytes(prover_begin(prover, ATTEST_QUOTE), &prover->boot, sizeof(prover->boot));
	if (!tpm_quote(&prover->tpm, qualifier, &prover->request))
		return tpm_failed(prover);
	return prover_ask(prover, 0);
}

/* Sends entries from number @first on, until the token finds those of the quote or none is left. */
static int send_log(struct prover *prover, uint32_t first)
{
	const struct attest_reply *reply = &prover->reply;
	struct bytes batch;
	int err = prover->log.fd < 0 ? ima_reader_open(&prover->log, prover->log_path) : 0;

	if (err)
		return log_failed(prover, err);
	do {
		err = ima_reader_batch(&prover->log, first, &batch);
		if (err && err != -ERANGE)
			return log_failed(prover, err);
		if (err || !batch.len)
			return 0;
		put_u32(prover_begin(prover, ATTEST_LOG), first);
		put_bytes(&prover->request, batch.data, batch.len);
		err = prover_ask(prover, 0);
		first = reply->entries;
	} while (!err && reply->verdict == VERDICT_LOG_MISMATCH);
	return err;
}

/*
 * A quote goes first, and the log follows only if the token cannot match it: a host that has run
 * nothing new does not even read its log. If it still does not match, the boot PCRs may have
 * changed. After that, only the token's copy is left to doubt.
 */
static int prover_attempt(struct prover *prover, const uint8_t handshake[DIGEST_SIZE], bool *again)
{
	const struct attest_reply *reply = &prover->reply;
	bool doubted_boot = !prover->has_boot;
	int err = prover_quote(prover, handshake);

	if (!err && reply->verdict == VERDICT_LOG_MISMATCH)
		err = send_log(prover, reply->entries);
	if (!err && reply->verdict == VERDICT_LOG_MISMATCH && doubted_boot && !prover->resent) {
		err = send_log(prover, 0);
		prover->resent = !err;
	}

	*again = reply->verdict == VERDICT_AGAIN || reply->verdict == VERDICT_STALE ||
		 reply->verdict == VERDICT_LOG_GAP || reply->verdict == VERDICT_CONTINUE;
	if (reply->verdict == VERDICT_LOG_MISMATCH) {
		prover->has_boot = false;
		*again = !doubted_boot;
	} else if (!err && reply->verdict != VERDICT_HOST_FAILED) {
		prover->resent = false;
	}
	return err;
}

static int prover_report(const struct prover *prover, int err, struct attest_status *status)
{
	if (err < 0)
		return err;
	attest_status_from_reply(status, &prover->reply);
	return 0;
}

int prover_refresh(struct prover *prover, const uint8_t handshake[DIGEST_SIZE],
		   struct attest_status *status)
{
	bool again = true;
	int err = 0;

	for (int i = 0; i < MAX_QUOTES && again && !err; i++)
		err = prover_attempt(prover, handshake, &again);
	return prover_report(prover, err, status);
}

int prover_propose(struct prover *prover, const uint8_t *text, size_t len,
		   struct attest_status *status)
{
	size_t sent = 0, piece;
	int err;

	do {
		struct writer *out = prover_begin(prover, ATTEST_PROPOSE);

		put_u32(out, sent);
		put_u32(out, len);
		piece = len - sent < out->room - out->len ? len - sent : out->room - out->len;
		put_bytes(out, text + sent, piece);
		sent += piece;
		err = prover_ask(prover, 0);
	} while (!err && sent < len && prover->reply.verdict == VERDICT_CONTINUE);
	return prover_report(prover, err, status);
}
