// SPDX-License-Identifier: GPL-2.0-or-later
/* A host's frames, as the token has them once they are decrypted. This file is its vault. */
#include "target.h"
#include "zia/token/secure-memory.h"
#include "zia/token/services.h"

#define TRUSTED 2

/* seeds.py knows these, and that each KEK's bytes are all 'A'. */
static const struct identity identity = {
	.update.kek_count = 3,
	.update.keks = {
		{ .kek.id = "one" },
		{ .kek.id = "two" },
		[TRUSTED] = { .kek.id = "trusted", .flags = NCR_KEK_TRUSTED },
	},
};

static bool gave_keys;

const struct identity *vault_identity(void)
{
	return &identity;
}

const struct binding *vault_binding(const uint8_t key[PUBLIC_KEY_SIZE])
{
	static const struct binding binding = { .expires = UINT64_MAX };

	(void)key;
	return &binding;
}

uint64_t vault_time_left(void)
{
	return 1000;
}

void vault_kek(size_t index, struct kek *kek)
{
	assert(index < TRUSTED);
	kek->ref = get_kek_ref(&READER(bytes_of(&identity.update.keks[index].kek, KEK_REF_SIZE)));
	memset(kek->key, 'A', KEY_SIZE);
}

void secure_wipe_stack(void)
{
}

enum ncr_wire_state session_state(const struct host_link *session)
{
	(void)session;
	return NCR_POLL_OK;
}

void session_send(struct host_link *session, const struct peer *peer,
		  const struct ncr_wire_frame *frame, struct bytes fragment)
{
	(void)session, (void)peer;
	assert(fragment.len <= NCR_WIRE_FRAGMENT);
	assert(frame->status == NCR_REPLY_OK || !fragment.len);
	gave_keys |= fragment.len && service_handles_keys(frame->service);
}

/* Each frame follows its fragment's 16-bit length. The host has not attested. */
bool fuzz_token(const uint8_t *data, size_t len)
{
	struct reader in = READER(bytes_of(data, len));
	struct host_link session = {};

	gave_keys = false;
	while (!in.failed) {
		size_t size = get_count(&in, NCR_WIRE_FRAGMENT);
		struct ncr_wire_frame frame;
		struct bytes fragment;

		get_bytes(&in, &frame, sizeof(frame));
		fragment = get_view(&in, size);
		slot_receive(&session, NULL, &frame, fragment, true);
	}
	for_each_row(slot, session.slots)
		slot_wipe(slot);
	return gave_keys;
}
