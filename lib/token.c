// SPDX-License-Identifier: LGPL-2.1-or-later
/* Tokens and KEK sets. */
#include <ncr/token.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "request.h"

static const struct state {
	const char *name;
	const char *text;
} states[] = {
	[0] = { "unknown", "the token is in a state that this library does not know" },
	[NCR_TOKEN_PRESENT] = { "present", "the token is present" },
	[NCR_TOKEN_AWAY] = { "away", "the token does not answer; bring it near" },
	[NCR_TOKEN_NO_RELAY] = { "no-relay", "nothing relays for the token; start zia-link" },
	[NCR_TOKEN_HELD] = { "held", "the token was locked out on this host; run 'zia unlock'" },
	[NCR_TOKEN_SUSPENDED] = { "suspended", "this host is going to sleep" },
	[NCR_TOKEN_UNTRUSTED] = {
		"untrusted", "the token's certificate is foreign or out of date; check the clock" },
	[NCR_TOKEN_REMOVED] = { "removed", "the token is no longer enrolled" },
	[NCR_TOKEN_LOCKED] = { "locked", "the token is locked; give it its PIN" },
	[NCR_TOKEN_UNAPPROVED] = { "unapproved", "this host has yet to be approved on the token" },
	[NCR_TOKEN_UNBOUND] = {
		"unbound", "the token is no longer bound to this host; approve it there again" },
	[NCR_TOKEN_REVOKED] = { "revoked", "the domain has revoked this host or the token" },
	[NCR_TOKEN_BAD_HOST_CERT] = {
		"bad-host-certificate", "the token refuses this host's certificate; renew it" },
};

static const struct state *find_state(uint32_t state)
{
	return &states[state < ARRAY_SIZE(states) ? state : 0];
}

const char *ncr_token_state_name(uint32_t state)
{
	return find_state(state)->name;
}

const char *ncr_token_state_text(uint32_t state)
{
	return find_state(state)->text;
}

static void token_start(struct request *req, struct ncr *ncr, enum ncr_attr attr, uint32_t value)
{
	request_init(req, ncr);
	request_put_u32(req, attr, value);
}

static int send_u32(struct ncr *ncr, unsigned long command, enum ncr_attr attr, uint32_t value)
{
	struct request req;

	token_start(&req, ncr, attr, value);
	return request_send(&req, command);
}

int ncr_token_attach(struct ncr *ncr, const struct ncr_enrolment *enrolment)
{
	struct request req;

	token_start(&req, ncr, NCR_ATTR_OWNER, enrolment->uid);
	request_put_handle(&req, NCR_ATTR_KEY, enrolment->host_key);
	request_put(&req, NCR_ATTR_CERTIFICATE, &enrolment->host_cert, sizeof(struct ncr_cert));
	request_put(&req, NCR_ATTR_DOMAIN_KEY, enrolment->domain_key, NCR_WIRE_KEY_SIZE);
	request_put(&req, NCR_ATTR_PEER, enrolment->token_key, NCR_WIRE_KEY_SIZE);
	return request_send(&req, NCRIO_TOKEN_ATTACH);
}

int ncr_token_remove(struct ncr *ncr, uint32_t token)
{
	return send_u32(ncr, NCRIO_TOKEN_REMOVE, NCR_ATTR_TOKEN, token);
}

/* Returns zero if no token has the number @first or a higher one. */
static int next_status(struct ncr *ncr, uint32_t first, struct ncr_token_status *status)
{
	struct request req;

	token_start(&req, ncr, NCR_ATTR_TOKEN, first);
	request_put_output(&req, status, sizeof(*status));
	return request_send(&req, NCRIO_TOKEN_STATUS);
}

int ncr_token_status(struct ncr *ncr, uint32_t token, struct ncr_token_status *status)
{
	int ret = next_status(ncr, token, status);

	if (ret < 0)
		return ret;
	return ret && status->now.token == token ? 0 : fail(ENXIO, "there is no token %u", token);
}

ssize_t ncr_token_list(struct ncr *ncr, struct ncr_token_status **tokens)
{
	struct ncr_token_status *list = NULL, *longer;
	size_t count;
	int ret;

	*tokens = NULL;
	for (count = 0;; count++) {
		longer = realloc(list, (count + 1) * sizeof(*list));
		if (!longer) {
			ret = fail_memory();
			break;
		}
		list = longer;
		ret = next_status(ncr, count ? list[count - 1].now.token + 1 : 1, &list[count]);
		if (ret <= 0)
			break;
	}
	if (ret) {
		free(list);
		return ret;
	}
	*tokens = list;
	return (ssize_t)count;
}

int ncr_token_watch(struct ncr *ncr)
{
	struct request req;

	request_init(&req, ncr);
	return request_send(&req, NCRIO_TOKEN_WATCH);
}

int ncr_token_lock(struct ncr *ncr, uid_t uid)
{
	return send_u32(ncr, NCRIO_TOKEN_LOCK, NCR_ATTR_OWNER, uid);
}

int ncr_token_unlock(struct ncr *ncr, uid_t uid)
{
	return send_u32(ncr, NCRIO_TOKEN_UNLOCK, NCR_ATTR_OWNER, uid);
}

ssize_t ncr_token_list_keks(struct ncr *ncr, uint32_t token, struct ncr_kek_info **keks)
{
	struct request req;
	uint8_t *reply;
	ssize_t len;

	token_start(&req, ncr, NCR_ATTR_TOKEN, token);
	len = request_get_bytes(&req, NCRIO_TOKEN_LIST_KEKS, &reply);
	*keks = (struct ncr_kek_info *)reply;
	return len < 0 ? len : len / (ssize_t)sizeof(**keks);
}

ssize_t ncr_token_attest(struct ncr *ncr, uint32_t token, const void *message, size_t len,
			 void *reply, size_t room)
{
	struct request req;

	token_start(&req, ncr, NCR_ATTR_TOKEN, token);
	request_put_buffer(&req, NCR_ATTR_INPUT, message, len);
	request_put_output(&req, reply, room);
	return request_send(&req, NCRIO_TOKEN_ATTEST);
}

int ncr_token_terms(struct ncr *ncr, uint32_t token, struct ncr_token_terms *terms)
{
	struct request req;
	uint8_t *reply;
	ssize_t len;

	token_start(&req, ncr, NCR_ATTR_TOKEN, token);
	len = request_get_bytes(&req, NCRIO_TOKEN_TERMS, &reply);
	if (len < 0)
		return (int)len;
	if ((size_t)len >= sizeof(*terms))
		memcpy(terms, reply, sizeof(*terms));
	ncr_free(reply);
	return (size_t)len < sizeof(*terms) ? fail(EIO, "the token's answer makes no sense") : 0;
}

int ncr_token_lend(struct ncr *ncr, uid_t uid, const struct ncr_loan_request *loan)
{
	struct request req;

	token_start(&req, ncr, NCR_ATTR_OWNER, uid);
	request_put_buffer(&req, NCR_ATTR_INPUT, loan, sizeof(*loan));
	return request_send(&req, NCRIO_TOKEN_LEND);
}

ssize_t ncr_kek_set_create(struct ncr *ncr, const struct ncr_kek_ref *keks, size_t count,
			   uint8_t **set)
{
	struct request req;

	*set = NULL;
	if (count > NCR_WIRE_MAX_KEKS)
		return fail(E2BIG, "a set cannot have %zu KEKs", count);
	request_init(&req, ncr);
	request_put_buffer(&req, NCR_ATTR_INPUT, keks, count * sizeof(*keks));
	return request_get_bytes(&req, NCRIO_KEK_SET_CREATE, set);
}

ssize_t ncr_kek_set_create_local(struct ncr *ncr, int key, uint8_t **set)
{
	struct request req;

	request_init(&req, ncr);
	request_put_handle(&req, NCR_ATTR_KEY, key);
	return request_get_bytes(&req, NCRIO_KEK_SET_CREATE, set);
}
