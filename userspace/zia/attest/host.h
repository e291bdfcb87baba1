/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Inside the verifier: a host, and its sessions. */
#ifndef ATTEST_HOST_H
#define ATTEST_HOST_H

#include "credential.h"
#include "quote.h"
#include "record.h"
#include "replay.h"
#include "verifier.h"

struct attest_verifier {
	char *folder;
	uint8_t authority[ATTEST_KEY_SIZE];
	struct host *hosts;
};

/* Outlives its sessions, so that a host that comes back need not send its log again. */
struct host {
	struct host *next;
	struct attest_verifier *verifier;
	uint8_t key[ATTEST_KEY_SIZE];
	char name[64];
	char *folder;
	struct attest_state *sessions;

	/* From the owner's files, as of host_refresh(). */
	struct record_stamp enrolled_stamp, criteria_stamp;
	bool is_enrolled;
	struct tpm_keys enrolled;
	struct criteria criteria;
	char criteria_error[CRITERIA_ERROR_SIZE];	/* "" if they were read */

	bool has_counters;
	struct tpm_counters counters;	/* of its latest quote */
	struct replay log;
	uint8_t observed[DIGEST_SIZE];	/* sums up what RECORD_OBSERVED was made from */
};

/* A quote that has passed every check but the log's. */
struct evidence {
	bool present;
	uint64_t since;			/* when its nonce was issued */
	struct quote quote;
	struct boot_pcrs boot;
	uint32_t entries;		/* how much of the log it covers, once that is known */
};

struct attest_state {
	struct attest_state *next;
	struct host *host;
	uint8_t handshake[ATTEST_HANDSHAKE_SIZE];

	/* The one nonce that may be quoted. */
	struct {
		bool open;
		bool after_counters;	/* it was issued after the host's counters were learnt */
		uint8_t nonce[ATTEST_NONCE_SIZE];
		uint64_t issued;
	} challenge;

	/* A session ends at a suspend or a reboot, so an honest one sees one value of these. */
	bool has_counters, was_reset;
	struct tpm_counters counters;

	struct evidence pending;	/* waits for the rest of the log */
	struct evidence proven;		/* matches the log; the lease rests on it */

	struct {
		bool open;
		struct tpm_keys keys;
		uint8_t secret[CREDENTIAL_SECRET_SIZE];
	} offer;

	struct {
		uint8_t *text;
		uint32_t len, total;
	} proposal;
};

/* One request being answered. */
struct exchange {
	struct attest_state *session;
	struct host *host;
	uint64_t now;
	struct reader in;
	struct writer body;
};

struct host *host_get(struct attest_verifier *verifier, const uint8_t key[ATTEST_KEY_SIZE]);
void host_free(struct host *host);
/* Takes in what the owner has changed. */
void host_refresh(struct host *host);
/* Also drops every quote that rests on the log. */
void host_clear_log(struct host *host);
uint32_t host_period(const struct host *host);
/* Comes before writing there. Returns a negative errno on failure. */
int host_make_folder(const struct host *host);

/* Puts a detail in the reply, and returns @verdict. */
__printf(3, 4)
enum verdict explain(struct writer *body, enum verdict verdict, const char *fmt, ...);

/* GoodState. @body gets a detail. */
enum verdict judge(struct attest_state *session, uint64_t now, struct writer *body);

enum verdict answer_challenge(struct exchange *exchange);
enum verdict answer_quote(struct exchange *exchange);
enum verdict answer_log(struct exchange *exchange);
enum verdict answer_offer(struct exchange *exchange);
enum verdict answer_activate(struct exchange *exchange);
enum verdict answer_propose(struct exchange *exchange);

#endif /* ATTEST_HOST_H */
