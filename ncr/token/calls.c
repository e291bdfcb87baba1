// SPDX-License-Identifier: GPL-2.0-only
/* The NCRIO_TOKEN_* calls. */

#include <linux/cred.h>
#include <linux/uaccess.h>

#include "ask.h"
#include "base/request.h"
#include "base/wipe.h"
#include "calls.h"
#include "exchange.h"
#include "handshake.h"
#include "key/access.h"
#include "key/handle.h"
#include "key/key.h"
#include "registry.h"
#include "relay.h"
#include "state.h"
#include "watch.h"

/* Whose tokens the caller may see. Looking is no use of a privilege, so it is not audited. */
static kuid_t visible_uid(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN) ? INVALID_UID : current_euid();
}

static struct ncr_token *named_token(struct ncr_request *req)
{
	u32 id = ncr_attr_u32(&req->attrs, NCR_ATTR_TOKEN, 0);
	struct ncr_token *token __free(token) = ncr_registry_find(visible_uid(), id);

	if (!token || token->id != id)
		return ERR_PTR(ncr_fail(req, -ENXIO, "there is no token %u", id));
	return_ptr(token);
}

int ncr_token_named_user(struct ncr_request *req, kuid_t *uid)
{
	*uid = current_euid();
	if (req->attrs.present & ATTR(OWNER))
		*uid = make_kuid(current_user_ns(), ncr_attr_u32(&req->attrs, NCR_ATTR_OWNER, 0));
	if (!uid_valid(*uid))
		return ncr_fail(req, -EINVAL, "the user is not a valid id");
	return uid_eq(*uid, current_euid()) ? 0 : ncr_access_admin(req, "act for another user");
}

long ncr_call_token_attach(struct ncr_request *req)
{
	const u8 *domain_key = ncr_attr_bytes(&req->attrs, NCR_ATTR_DOMAIN_KEY).data;
	struct ncr_bytes peer = ncr_attr_bytes(&req->attrs, NCR_ATTR_PEER);
	struct ncr_token *token __free(token) = NULL;
	struct ncr_key *host_key;
	struct ncr_cert cert;
	const char *fault;
	kuid_t uid;
	int err;

	err = ncr_access_admin(req, "attach a relay") ?: ncr_token_named_user(req, &uid);
	if (err)
		return err;
	if (peer.len != NCR_WIRE_KEY_SIZE)
		return ncr_fail(req, -EINVAL, "a token's key has %u bytes", NCR_WIRE_KEY_SIZE);
	host_key = ncr_request_key_for(req, NCR_ATTR_KEY, NCR_PURPOSE_HOST);
	if (IS_ERR(host_key))
		return PTR_ERR(host_key);

	/* Its dates are for the token to judge: at boot, this host's clock may not be set. */
	nla_memcpy(&cert, req->attrs.tb[NCR_ATTR_CERTIFICATE], sizeof(cert));
	fault = ncr_cert_fault(&cert, domain_key, NCR_ROLE_HOST,
			       ncr_key_part(host_key, NCR_ATTR_PUBLIC));
	if (fault)
		return ncr_fail(req, -EKEYREJECTED, "the host's certificate %s", fault);

	token = ncr_registry_enrol(uid, peer.data);
	return PTR_ERR_OR_ZERO(token) ?: ncr_relay_open(token, host_key, &cert, domain_key);
}

long ncr_call_token_remove(struct ncr_request *req)
{
	struct ncr_token *token __free(token) = NULL;
	int err = ncr_access_admin(req, "remove a token");

	if (err)
		return err;
	token = named_token(req);
	return IS_ERR(token) ? PTR_ERR(token) : ncr_registry_remove(token);
}

static void describe_token(const struct ncr_token *token, struct ncr_token_status *status)
{
	ktime_t now = ktime_get_boottime();
	int i;

	status->now = token->announced;
	status->now.token = token->id;
	status->now.uid = from_kuid_munged(current_user_ns(), token->uid);
	status->state_ms = ktime_ms_delta(now, token->state_since);
	status->sessions = token->counts.sessions;
	status->polls = token->counts.polls;
	status->answers = token->counts.answers;
	status->requests = token->counts.requests;
	status->retries = token->counts.retries;
	status->dropped = token->counts.dropped;
	status->expires = le64_to_cpu(token->cert.not_after);
	status->host_expires = le64_to_cpu(token->host_cert.not_after);
	memcpy(status->key, token->key, sizeof(status->key));
	memcpy(status->host_key, token->host_cert.key, sizeof(status->host_key));
	memcpy(status->handshake_hash, token->link.channel.hash, sizeof(status->handshake_hash));
	memcpy(status->name, token->cert.name, sizeof(status->name));

	for (i = 0; i < token->lease_count; i++) {
		const struct ncr_lease *lease = &token->leases[i];
		s64 left = clamp_t(s64, ktime_ms_delta(lease->until, now), 1, U32_MAX);

		status->keks[i].kek = lease->kek;
		status->keks[i].milliseconds = cpu_to_le32(lease->granted ? left : 0);
	}
}

long ncr_call_token_status(struct ncr_request *req)
{
	u32 first = ncr_attr_u32(&req->attrs, NCR_ATTR_TOKEN, 0);
	struct ncr_token *token __free(token) = ncr_registry_find(visible_uid(), first);
	struct ncr_token_status *status __free(wipe) = kzalloc(sizeof(*status), GFP_KERNEL);

	if (!token)
		return 0;
	if (!status)
		return -ENOMEM;
	ncr_token_refresh(token);
	scoped_guard(mutex, &token->lock)
		describe_token(token, status);
	return ncr_request_write(req, status, sizeof(*status)) ?: (long)sizeof(*status);
}

long ncr_call_token_watch(struct ncr_request *req)
{
	return ncr_watch_open(visible_uid());
}

static int set_held(struct ncr_request *req, bool held)
{
	struct ncr_token *token = NULL;
	bool found = false;
	kuid_t uid;
	int err;

	err = ncr_token_named_user(req, &uid);
	if (err)
		return err;
	while (ncr_registry_next(uid, &token)) {
		ncr_token_begin_update(token);
		token->held = held;
		ncr_token_commit_update(token);
		found = true;
	}
	if (held) {
		while (ncr_registry_next(uid, &token))
			ncr_token_wait_secured(token);
	}
	return found ? 0 : ncr_fail(req, -ENXIO, "no token is enrolled for uid %u",
				    from_kuid_munged(current_user_ns(), uid));
}

long ncr_call_token_lock(struct ncr_request *req)
{
	return set_held(req, true);
}

long ncr_call_token_unlock(struct ncr_request *req)
{
	return set_held(req, false);
}

/* Sends the input to @service, and writes the reply. */
static long pass_through(struct ncr_request *req, enum ncr_wire_service service)
{
	struct ncr_token *token __free(token) = named_token(req);
	struct ncr_exchange *exchange __free(exchange) = NULL;
	int err;

	if (IS_ERR(token))
		return PTR_ERR(token);
	if (req->in.len > NCR_WIRE_MAX_MESSAGE)
		return ncr_fail(req, -E2BIG, "a message has at most %u bytes",
				NCR_WIRE_MAX_MESSAGE);
	exchange = ncr_ask_new(service, req->in.len);
	if (!exchange)
		return -ENOMEM;
	if (copy_from_user(exchange->body, req->in.addr, req->in.len))
		return -EFAULT;

	err = ncr_ask_and_wait(token, exchange);
	if (err == -EAGAIN)
		return ncr_fail(req, -ENOMEDIUM, "the token is away");
	if (err)
		return ncr_fail(req, err, "the token did not serve the request");
	return ncr_request_write(req, exchange->reply, exchange->reply_len) ?:
	       (long)exchange->reply_len;
}

long ncr_call_token_list_keks(struct ncr_request *req)
{
	return pass_through(req, NCR_SERVICE_LIST_KEKS);
}

long ncr_call_token_terms(struct ncr_request *req)
{
	return pass_through(req, NCR_SERVICE_TERMS);
}

long ncr_call_token_attest(struct ncr_request *req)
{
	return ncr_access_admin(req, "send an attestation") ?:
	       pass_through(req, NCR_SERVICE_ATTEST);
}
