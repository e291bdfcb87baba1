// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <sodium.h>
#include <sys/param.h>
#include <time.h>

#include "common/clock.h"
#include "services.h"
#include "zia/attest/verifier.h"

#define MAX_LEASE_MS (HOUR * 1000)

_Static_assert(MAX_REPLY >= ATTEST_REPLY_MAX, "an attestation reply fits");
_Static_assert(MAX_REPLY >= NCR_WIRE_MAX_KEKS * sizeof(struct ncr_kek_info), "the list fits");

/* In milliseconds. Every use of a KEK goes through this. */
static uint32_t services_lease(struct host_link *session, const struct ncr_kek_info *kek)
{
	uint64_t left = vault_time_left();
	uint32_t proven = MAX_LEASE_MS;

	if (kek->flags & NCR_KEK_TRUSTED)
		proven = session->attest ? attest_session_lease(session->attest, now_ms()) : 0;
	return MIN(left, proven);
}

void service_poll(struct host_link *session, struct writer *reply)
{
	const struct update *update = &vault_identity()->update;
	enum ncr_wire_state state = session_state(session);
	size_t count = state == NCR_POLL_OK ? update->kek_count : 0;

	put_u8(reply, state);
	put_u8(reply, count);
	put_u16(reply, 0);
	for (size_t i = 0; i < count; i++) {
		put_bytes(reply, &update->keks[i].kek, sizeof(struct ncr_kek_ref));
		put_u32(reply, services_lease(session, &update->keks[i]));
	}
}

static const struct ncr_kek_info *services_find(const struct kek_ref *ref)
{
	const struct update *update = &vault_identity()->update;

	for (size_t i = 0; i < update->kek_count; i++) {
		const struct ncr_kek_info *info = &update->keks[i];

		if (le32toh(info->kek.epoch) == ref->epoch &&
		    !memcmp(info->kek.id, ref->id, KEK_ID_SIZE))
			return info;
	}
	return NULL;
}

static enum ncr_wire_status services_borrow(struct host_link *session, const struct kek_ref *ref,
					    struct kek *kek)
{
	const struct ncr_kek_info *info = services_find(ref);

	if (!info)
		return NCR_REPLY_REFUSED;
	if (!services_lease(session, info))
		return NCR_REPLY_NO_LEASE;
	vault_kek(info - vault_identity()->update.keks, kek);
	return NCR_REPLY_OK;
}

/* Takes the descriptor off the front of @request. */
static enum ncr_wire_status open_set(struct host_link *session, struct bytes *request,
				     uint8_t set_key[KEY_SIZE])
{
	enum ncr_wire_status status, failure = NCR_REPLY_REFUSED;
	struct kekset set;
	struct kek kek;

	if (kekset_parse(&set, *request) || set.local)
		return NCR_REPLY_DAMAGED;
	bytes_take(request, set.descriptor.len);
	for (size_t i = 0; i < set.count; i++) {
		status = services_borrow(session, &set.refs[i], &kek);
		if (status == NCR_REPLY_OK && !kekset_open(&set, &kek, set_key))
			status = NCR_REPLY_DAMAGED;
		sodium_memzero(&kek, sizeof(kek));
		if (status == NCR_REPLY_OK)
			return status;
		/* The host waits for a lease only if no KEK that has one was tried. */
		if (failure == NCR_REPLY_REFUSED || status == NCR_REPLY_DAMAGED)
			failure = status;
	}
	return failure;
}

/* Any KEK opens a set, so an untrusted one would open what the trusted one is to guard. */
static bool mixes_trust(struct reader refs)
{
	bool trusted = false, untrusted = false;

	while (refs.rest.len) {
		struct kek_ref ref = get_kek_ref(&refs);
		const struct ncr_kek_info *info = services_find(&ref);

		trusted |= info && info->flags & NCR_KEK_TRUSTED;
		untrusted |= info && !(info->flags & NCR_KEK_TRUSTED);
	}
	return trusted && untrusted;
}

static enum ncr_wire_status make_set(struct host_link *session, struct bytes request,
				     struct writer *reply)
{
	const struct kek *chosen[KEKSET_MAX_KEKS];
	size_t count = request.len / KEK_REF_SIZE;
	enum ncr_wire_status status = NCR_REPLY_OK;
	struct reader in = READER(request);
	struct kek keks[KEKSET_MAX_KEKS];

	if (!count || count > KEKSET_MAX_KEKS || request.len % KEK_REF_SIZE)
		return NCR_REPLY_DAMAGED;
	if (mixes_trust(in))
		return NCR_REPLY_REFUSED;
	for (size_t i = 0; i < count && status == NCR_REPLY_OK; i++) {
		struct kek_ref ref = get_kek_ref(&in);

		chosen[i] = &keks[i];
		status = services_borrow(session, &ref, &keks[i]);
		for (size_t j = 0; j < i; j++)
			if (kek_ref_equal(&ref, &keks[j].ref))
				status = NCR_REPLY_DAMAGED;
	}
	if (status == NCR_REPLY_OK)
		kekset_make(reply, chosen, count);
	sodium_memzero(keks, sizeof(keks));
	return status;
}

static enum ncr_wire_status services_unwrap(struct host_link *session, struct bytes request,
					    struct writer *reply)
{
	uint8_t set_key[KEY_SIZE];
	enum ncr_wire_status status = open_set(session, &request, set_key);

	if (status == NCR_REPLY_OK && (!request.len || request.len % WRAPPED_KEY_SIZE ||
				       request.len > MAX_BATCH * WRAPPED_KEY_SIZE))
		status = NCR_REPLY_DAMAGED;
	if (status == NCR_REPLY_OK)
		keys_unwrap((void *)put_space(reply, request.len / WRAPPED_KEY_SIZE *
						     sizeof(struct unwrapped)), set_key, request);
	sodium_memzero(set_key, sizeof(set_key));
	return status;
}

static enum ncr_wire_status services_fresh(struct host_link *session, struct bytes request,
					   struct writer *reply)
{
	uint8_t set_key[KEY_SIZE];
	enum ncr_wire_status status = open_set(session, &request, set_key);
	size_t count = request.len == 1 ? *request.data : 0;

	if (status == NCR_REPLY_OK && (!count || count > MAX_BATCH))
		status = NCR_REPLY_DAMAGED;
	if (status == NCR_REPLY_OK) {
		size_t each = WRAPPED_KEY_SIZE + KEY_SIZE;
		uint8_t *out = put_space(reply, count * each);

		randombytes_buf(out, count * each);
		for (; count; count--, out += each)
			key_wrap(out, set_key, out + WRAPPED_KEY_SIZE);
	}
	sodium_memzero(set_key, sizeof(set_key));
	return status;
}

static enum ncr_wire_status list_keks(struct host_link *session, struct bytes request,
				      struct writer *reply)
{
	const struct update *update = &vault_identity()->update;

	(void)session;
	put_bytes(reply, update->keks, update->kek_count * sizeof(update->keks[0]));
	return request.len ? NCR_REPLY_DAMAGED : NCR_REPLY_OK;
}

static enum ncr_wire_status services_attest(struct host_link *session, struct bytes request,
					    struct writer *reply)
{
	if (!session->attest)
		return NCR_REPLY_NO_LEASE;
	reply->len = attest_session_answer(session->attest, now_ms(), request.data, request.len,
					   reply->data);
	return NCR_REPLY_OK;
}

static enum ncr_wire_status services_terms(struct host_link *session, struct bytes request,
					   struct writer *reply)
{
	const struct binding *binding = vault_binding(session->keys.host_key);
	uint64_t now = time(NULL);

	if (!binding || binding->expires <= now)
		return NCR_REPLY_NO_LEASE;
	put_u32(reply, MAX(howmany(vault_time_left(), 1000), 1));
	put_u32(reply, MIN(binding->expires - now, UINT32_MAX));
	return request.len ? NCR_REPLY_DAMAGED : NCR_REPLY_OK;
}

static const struct {
	enum ncr_wire_status (*run)(struct host_link *session, struct bytes request,
				    struct writer *reply);
	bool handles_keys;
} services[] = {
	[NCR_SERVICE_MAKE_SET] = { make_set, true },
	[NCR_SERVICE_UNWRAP] = { services_unwrap, true },
	[NCR_SERVICE_FRESH] = { services_fresh, true },
	[NCR_SERVICE_LIST_KEKS] = { list_keks, false },
	[NCR_SERVICE_ATTEST] = { services_attest, false },
	[NCR_SERVICE_TERMS] = { services_terms, false },
};

enum ncr_wire_status service_run(struct host_link *session, uint8_t service, struct bytes request,
				 struct writer *reply)
{
	if (service >= ARRAY_SIZE(services) || !services[service].run)
		return NCR_REPLY_UNKNOWN;
	return services[service].run(session, request, reply);
}

bool service_handles_keys(uint8_t service)
{
	return service < ARRAY_SIZE(services) && services[service].handles_keys;
}
