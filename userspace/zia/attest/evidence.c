// SPDX-License-Identifier: GPL-2.0-or-later
/* Challenges, quotes and logs, and what they add up to. */
#include <sodium.h>

#include "common/digest.h"
#include "host.h"

static bool is_fresh(const struct host *host, uint64_t since, uint64_t now)
{
	return now >= since && now - since < host_period(host) * 1000;
}

/* Lists the PCRs whose values are not approved, and says whether there are any. */
static bool object_to_boot(const struct criteria *criteria, const struct boot_pcrs *boot,
			   struct writer *body)
{
	bool any = false;

	for (unsigned int i = 0; i < BOOT_PCRS; i++) {
		if (criteria_allow_pcr(criteria, i, boot->value[i]))
			continue;
		explain(body, VERDICT_UNAPPROVED_BOOT, "%s %u", any ? "," : "PCR", i);
		any = true;
	}
	return any;
}

enum verdict judge(struct attest_state *session, uint64_t now, struct writer *body)
{
	const struct evidence *proven = &session->proven;
	struct host *host = session->host;
	const struct findings *found = &host->log.findings;
	const char *lacking;

	if (!proven->present)
		return VERDICT_CONTINUE;
	replay_judge(&host->log, &host->criteria);
	lacking = replay_lacks(&host->log, &host->criteria, proven->entries);

	if (*host->criteria_error)
		return explain(body, VERDICT_NO_CRITERIA, "%s", host->criteria_error);
	if (lacking)
		return explain(body, VERDICT_UNMEASURED, "%s", lacking);
	if (!host->criteria.count)
		return VERDICT_NO_CRITERIA;
	/* Entries beyond the quote count too: a host's word is good enough against it. */
	if (found->unapproved)
		return explain(body, VERDICT_UNAPPROVED, "%s", found->first_unapproved);
	if (found->unsure)
		return explain(body, VERDICT_VIOLATION, "%s", found->first_unsure);
	if (object_to_boot(&host->criteria, &proven->boot, body))
		return VERDICT_UNAPPROVED_BOOT;
	return is_fresh(host, proven->since, now) ? VERDICT_GOOD : VERDICT_STALE;
}

/* Leaves the owner a list of what was quoted and is not approved, unless it is there already. */
static void record_observed(struct host *host, const struct evidence *proven)
{
	struct criteria observed = {};
	uint8_t summary[DIGEST_SIZE];
	int err;

	DIGEST(summary, bytes_of(proven->quote.pcr_digest, DIGEST_SIZE),
	       bytes_of(&host->criteria_stamp, sizeof(host->criteria_stamp)));
	if (!memcmp(summary, host->observed, DIGEST_SIZE))
		return;

	replay_judge(&host->log, &host->criteria);
	if (host->log.findings.unapproved)
		replay_list_unapproved(&host->log, &host->criteria, proven->entries, &observed);
	for (unsigned int i = 0; i < BOOT_PCRS; i++)
		if (!criteria_allow_pcr(&host->criteria, i, proven->boot.value[i]))
			criteria_add(&observed, RULE_PCR + i, proven->boot.value[i], LITERAL(""));
	if (!criteria_settle(&observed))
		err = -1;
	else if (observed.count)
		err = record_write_criteria(host->folder, RECORD_OBSERVED, &observed);
	else
		err = record_remove(host->folder, RECORD_OBSERVED);
	if (!err)
		memcpy(host->observed, summary, DIGEST_SIZE);
	criteria_free(&observed);
}

/* Promotes the pending quote, if it is of the log's first @entries, which lead to @pcr. */
static void try_match(struct attest_state *session, const uint8_t *pcr, uint32_t entries)
{
	struct evidence *pending = &session->pending;

	if (!pending->present || !quote_covers(&pending->quote, &pending->boot, pcr))
		return;
	pending->entries = entries;
	session->proven = *pending;
	pending->present = false;
}

static enum verdict evidence_conclude(struct exchange *exchange)
{
	struct attest_state *session = exchange->session;

	if (session->pending.present)
		return VERDICT_LOG_MISMATCH;
	if (session->proven.present)
		record_observed(exchange->host, &session->proven);
	return judge(session, exchange->now, &exchange->body);
}

static bool is_key(const struct tpm_keys *keys, const struct point *key)
{
	return !memcmp(&keys->attestation, key, sizeof(*key));
}

enum verdict answer_challenge(struct exchange *exchange)
{
	struct attest_state *session = exchange->session;
	struct host *host = exchange->host;
	struct tpm_keys candidate;
	struct point key;

	get_bytes(&exchange->in, &key, sizeof(key));
	if (!reader_done(&exchange->in))
		return VERDICT_MALFORMED;
	if (!host->is_enrolled || !is_key(&host->enrolled, &key))
		return !record_read_keys(host->folder, RECORD_CANDIDATE, &candidate) &&
		       is_key(&candidate, &key) ? VERDICT_AWAITING_OWNER : VERDICT_UNKNOWN_TPM;

	randombytes_buf(session->challenge.nonce, ATTEST_NONCE_SIZE);
	session->challenge.open = true;
	session->challenge.issued = exchange->now;
	session->challenge.after_counters = host->has_counters;
	put_bytes(&exchange->body, session->challenge.nonce, ATTEST_NONCE_SIZE);
	return VERDICT_CONTINUE;
}

static bool same_counters(struct tpm_counters a, struct tpm_counters b)
{
	return a.resets == b.resets && a.restarts == b.restarts;
}

/*
 * The host has not reset since the nonce only if a quote from before the nonce had these counters.
 * So the first quote after a restart, of either side, earns no more than another try.
 */
static enum verdict check_counters(struct attest_state *session, struct tpm_counters counters)
{
	struct host *host = session->host;

	if (!host->has_counters || !same_counters(host->counters, counters)) {
		if (host->has_counters && host->counters.resets != counters.resets)
			host_clear_log(host);
		for (struct attest_state *each = host->sessions; each; each = each->next) {
			each->pending.present = false;
			each->proven.present = false;
			each->challenge.after_counters = false;
		}
		host->has_counters = true;
		host->counters = counters;
	}

	if (session->has_counters && !same_counters(session->counters, counters))
		session->was_reset = true;
	session->has_counters = true;
	session->counters = counters;
	if (session->was_reset)
		return VERDICT_RESET;
	return session->challenge.after_counters ? VERDICT_GOOD : VERDICT_AGAIN;
}

enum verdict answer_quote(struct exchange *exchange)
{
	struct attest_state *session = exchange->session;
	struct evidence new = { .present = true, .since = session->challenge.issued };
	bool was_open = session->challenge.open;
	struct host *host = exchange->host;
	uint8_t qualifier[DIGEST_SIZE];
	struct point signature;
	enum verdict verdict;

	session->challenge.open = false;
	session->pending.present = false;
	get_bytes(&exchange->in, &new.boot, sizeof(new.boot));
	get_bytes(&exchange->in, &signature, sizeof(signature));
	if (exchange->in.failed)
		return VERDICT_MALFORMED;
	if (!host->is_enrolled)
		return VERDICT_UNKNOWN_TPM;
	if (!was_open)
		return VERDICT_WRONG_NONCE;

	quote_qualifier(qualifier, session->challenge.nonce, session->handshake);
	verdict = quote_check(&new.quote, exchange->in.rest, &signature,
			      &host->enrolled.attestation, qualifier);
	if (verdict == VERDICT_GOOD)
		verdict = check_counters(session, new.quote.counters);
	if (verdict != VERDICT_GOOD)
		return verdict;
	if (!is_fresh(host, new.since, exchange->now))
		return VERDICT_STALE;

	session->pending = new;
	try_match(session, host->log.pcr, host->log.entries);
	if (host->log.entries)
		try_match(session, host->log.previous_pcr, host->log.entries - 1);
	return evidence_conclude(exchange);
}

enum verdict answer_log(struct exchange *exchange)
{
	uint32_t first = get_u32(&exchange->in);
	struct host *host = exchange->host;
	struct ima_entry entry;
	enum verdict verdict;

	if (exchange->in.failed)
		return VERDICT_MALFORMED;
	if (!host->is_enrolled)
		return VERDICT_UNKNOWN_TPM;
	if (!first)
		host_clear_log(host);
	if (first != host->log.entries)
		return VERDICT_LOG_GAP;

	while (exchange->in.rest.len) {
		get_ima_entry(&exchange->in, &entry);
		verdict = exchange->in.failed ? VERDICT_MALFORMED : replay_add(&host->log, &entry);
		if (verdict == VERDICT_MALFORMED)
			return explain(&exchange->body, verdict,
				       "IMA entry %u is not ima-ng or ima-sig with SHA-256",
				       host->log.entries);
		if (verdict != VERDICT_CONTINUE)
			return verdict;
		for (struct attest_state *each = host->sessions; each; each = each->next)
			try_match(each, host->log.pcr, host->log.entries);
	}
	return evidence_conclude(exchange);
}
