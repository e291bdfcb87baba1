// SPDX-License-Identifier: GPL-2.0-or-later
#include "host.h"

#include <sodium.h>
#include <stdlib.h>

struct host *host_get(struct attest_verifier *verifier, const uint8_t key[ATTEST_KEY_SIZE])
{
	char hex[2 * ATTEST_KEY_SIZE + 1];
	struct host *host;

	for (host = verifier->hosts; host; host = host->next)
		if (!memcmp(host->key, key, ATTEST_KEY_SIZE))
			return host;

	host = calloc(1, sizeof(*host));
	sodium_bin2hex(hex, sizeof(hex), key, ATTEST_KEY_SIZE);
	if (!host || asprintf(&host->folder, "%s/%s", verifier->folder, hex) < 0) {
		free(host);
		return NULL;
	}
	memcpy(host->key, key, ATTEST_KEY_SIZE);
	host->verifier = verifier;
	host->next = verifier->hosts;
	verifier->hosts = host;
	return host;
}

void host_free(struct host *host)
{
	criteria_free(&host->criteria);
	replay_clear(&host->log);
	free(host->folder);
	free(host);
}

void host_clear_log(struct host *host)
{
	replay_clear(&host->log);
	for (struct attest_state *session = host->sessions; session; session = session->next)
		session->proven.present = false;
}

/* Nothing that another TPM said holds for this one. */
static void refresh_enrolment(struct host *host)
{
	struct tpm_keys keys = {};

	host->is_enrolled = !record_read_keys(host->folder, RECORD_ENROLLED, &keys);
	if (!memcmp(&keys, &host->enrolled, sizeof(keys)))
		return;
	host->enrolled = keys;
	host->has_counters = false;
	memset(host->observed, 0, sizeof(host->observed));
	host_clear_log(host);
	for (struct attest_state *session = host->sessions; session; session = session->next) {
		session->challenge.open = false;
		session->pending.present = false;
		session->has_counters = false;
	}
}

static void refresh_criteria(struct host *host)
{
	criteria_free(&host->criteria);
	host->log.findings = (struct findings){};
	if (record_read_criteria(host->folder, RECORD_CRITERIA, &host->criteria,
				 host->criteria_error))
		*host->criteria_error = '\0';
}

void host_refresh(struct host *host)
{
	if (record_changed(host->folder, RECORD_ENROLLED, &host->enrolled_stamp))
		refresh_enrolment(host);
	if (record_changed(host->folder, RECORD_CRITERIA, &host->criteria_stamp))
		refresh_criteria(host);
}

uint32_t host_period(const struct host *host)
{
	return host->criteria.period ?: PERIOD_DEFAULT;
}

int host_make_folder(const struct host *host)
{
	return record_make_folder(host->folder) ?:
	       record_write(host->folder, RECORD_NAME, bytes_of_string(host->name));
}
