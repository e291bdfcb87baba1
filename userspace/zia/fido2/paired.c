// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <ncr/token.h>
#include <stdio.h>
#include <sys/param.h>
#include <time.h>

#include "common/account.h"
#include "common/file.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "paired.h"
#include "zia/shared/host.h"

static const char *read_paired(struct paired *paired, const uint8_t *key, const struct update *host)
{
	struct bytes data;
	int err;

	if (update_revokes(host, key))
		return "the domain has revoked it";
	err = file_read(fido2_credential_path(key), CREDENTIAL_MAX_SIZE, &data) ?:
	      fido2_credential_parse(&paired->credential, data) ?:
	      file_read(fido2_update_path(key), UPDATE_MAX_SIZE, &data) ?:
	      update_parse(&paired->update, data) ?:
	      update_follows(&paired->update, NULL, NCR_ROLE_TOKEN, key);
	if (!err && memcmp(paired->update.authority, host->authority, PUBLIC_KEY_SIZE) != 0)
		err = -EXDEV;
	if (err == -EBADMSG)
		return "its files are damaged; pair it again";
	return err ? update_error(err) : NULL;
}

struct paired *paired_list(void)
{
	struct update *host = xalloc(sizeof(*host));
	struct paired *list = NULL;
	struct enrolment enrolment;
	struct config file;

	if (host_update_read(host))
		return NULL;
	config_open(&file, host_path(HOST_TOKENS));
	while (config_next(&file)) {
		struct paired *paired = xalloc(sizeof(*paired));
		const char *fault;

		if (enrolment_parse(&enrolment, &file) || enrolment.address.kind != ADDRESS_FIDO2)
			continue;
		fault = read_paired(paired, enrolment.key, host);
		if (fault) {
			note("cannot use a security key of %s: %s", user_name(enrolment.uid), fault);
			continue;
		}
		paired->uid = enrolment.uid;
		paired->next = list;
		list = paired;
	}
	return list;
}

static struct ncr_token_status status_of_paired(const struct paired *paired)
{
	struct ncr_token_status *tokens, found = { 0 };
	ssize_t count = must(ncr_token_list(kernel(), &tokens), "cannot list the tokens");

	for (const struct ncr_token_status *token = tokens; token < tokens + count; token++)
		if (token->now.uid == paired->uid &&
		    !memcmp(token->key, paired->update.cert.key, PUBLIC_KEY_SIZE))
			found = *token;
	ncr_free(tokens);
	return found;
}

/* A security key cannot check a host's attestation, so it opens no trusted KEK. */
static bool is_lendable(const struct ncr_kek_info *kek)
{
	return !(kek->flags & NCR_KEK_TRUSTED);
}

bool paired_is_open(const struct paired *paired)
{
	const struct ncr_token_status status = status_of_paired(paired);
	const struct update *update = &paired->update;
	size_t count = 0;

	for (size_t i = 0; i < update->kek_count; i++)
		if (is_lendable(&update->keks[i]) &&
		    memcmp(&status.keks[count++].kek, &update->keks[i].kek,
			   sizeof(struct ncr_kek_ref)) != 0)
			return false;
	return status.now.state == NCR_TOKEN_PRESENT && status.now.kek_count == count;
}

bool paired_is_held(const struct paired *paired)
{
	return status_of_paired(paired).now.state == NCR_TOKEN_HELD;
}

static struct ncr_loan_request *loan_new(const struct paired *paired, const struct security_key *key)
{
	struct ncr_loan_request *loan = xalloc(sizeof(*loan));
	const struct ncr_cert *cert = &paired->update.cert;

	if (!cert_is_current(cert))
		die(STATUS_REFUSED, "the certificate of %s is out of date; check the clock, or run "
		    "'zia domain renew'", cert->name);
	loan->seconds = MIN(cert_expiry(cert) - time(NULL) + 1, NCR_MAX_LOAN_SECONDS);
	loan->flags = NCR_LOAN_STAYS | NCR_LOAN_DEVICE;
	loan->device = key->node;
	loan->expires = cert_expiry(cert);
	memcpy(loan->key, cert->key, PUBLIC_KEY_SIZE);
	memcpy(loan->name, cert->name, sizeof(loan->name));
	return loan;
}

static void loan_give(const struct paired *paired, const struct ncr_loan_request *loan)
{
	must(ncr_token_lend(kernel(), paired->uid, loan), "cannot open the files of %s",
	     user_name(paired->uid));
}

void paired_await_pin(const struct paired *paired, const struct security_key *key)
{
	loan_give(paired, loan_new(paired, key));
}

void paired_open(const struct paired *paired, const struct security_key *key,
		 const uint8_t secret[KEY_SIZE])
{
	struct update_secrets *secrets = xalloc(sizeof(*secrets));
	struct ncr_loan_request *loan = loan_new(paired, key);
	const struct update *update = &paired->update;

	if (!update_open(update, secret, secrets))
		die(STATUS_REFUSED, "the security key gives another secret than when it was paired, "
		    "as after a change of its settings; pair it again");
	for (size_t i = 0; i < update->kek_count; i++) {
		if (!is_lendable(&update->keks[i]))
			continue;
		loan->keks[loan->count].info = update->keks[i];
		memcpy(loan->keks[loan->count++].key, secrets->keys[i], KEY_SIZE);
	}
	if (!loan->count)
		die(STATUS_REFUSED, "%s has only trusted KEKs, and a security key cannot check a "
		    "host's attestation", user_name(paired->uid));
	loan_give(paired, loan);
}
