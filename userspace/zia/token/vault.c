// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <errno.h>
#include <sodium.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <time.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/report.h"
#include "secure-memory.h"
#include "vault.h"

#define HERE "."

/* Wiped by a lock. A change is made in @draft, and copied to @now once it is on disk. */
static struct {
	struct contents {
		struct state state;
		struct update_secrets secrets;
	} now, draft;
} *vault;

static struct identity *identity;
static bool identity_known;
static uint8_t update_bytes[UPDATE_MAX_SIZE];	/* what the identity's update views */
static uint64_t locks_at;			/* 0 while locked */
static int timer;

void vault_init(void)
{
	vault = secure_alloc(sizeof(*vault));
	identity = secure_alloc(sizeof(*identity));
	timer = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC);
	if (timer < 0)
		die_errno("cannot make a timer");
}

const struct identity *vault_identity(void)
{
	return identity_known ? identity : NULL;
}

int vault_timer(void)
{
	return timer;
}

static void lock_at(uint64_t when)
{
	struct itimerspec spec = { .it_value = { when / 1000, when % 1000 * 1000000 } };

	locks_at = when;
	timerfd_settime(timer, TFD_TIMER_ABSTIME, &spec, NULL);
}

void vault_lock(void)
{
	if (locks_at)
		note("locked");
	lock_at(0);
	sodium_memzero(vault, sizeof(*vault));
	secure_wipe_stack();
}

uint64_t vault_time_left(void)
{
	uint64_t now = now_ms();

	if (locks_at > now)
		return locks_at - now;
	if (locks_at)
		vault_lock();
	return 0;
}

static struct state *begin_change(void)
{
	vault->draft = vault->now;
	return &vault->draft.state;
}

/* Makes the draft current unless @err, which it returns. */
static int end_change(int err)
{
	if (!err)
		vault->now = vault->draft;
	sodium_memzero(&vault->draft, sizeof(vault->draft));
	return err;
}

static struct bytes current_update(void)
{
	return identity->certified ? identity->update.whole : bytes_of("", 0);
}

static int save_change(void)
{
	return end_change(state_write(HERE, &vault->draft.state, current_update()));
}

/* @data is empty, or has been parsed before. */
static void keep_update(struct bytes data)
{
	memcpy(update_bytes, data.data, data.len);
	identity->certified = !update_parse(&identity->update, bytes_of(update_bytes, data.len));
}

static int open_update(struct update *update, struct bytes data)
{
	struct contents *draft = &vault->draft;
	int err = data.len > UPDATE_MAX_SIZE ? -EBADMSG : update_parse(update, data);

	if (!err && !update_open(update, draft->state.box_secret, &draft->secrets))
		err = -ENXIO;
	return err;
}

int vault_unlock(const uint8_t key[KEY_SIZE], uint32_t seconds)
{
	const struct state *state = &vault->now.state;
	struct bytes data;
	int err = state_read(HERE, key, &vault->draft.state, &data);

	if (!err && data.len)
		err = open_update(xalloc(sizeof(struct update)), data);
	if (end_change(err))
		return err;

	memcpy(identity->secret, state->session_secret, KEY_SIZE);
	crypto_scalarmult_base(identity->key, state->session_secret);
	crypto_scalarmult_base(identity->box_key, state->box_secret);
	keep_update(data);
	identity_known = true;
	lock_at(now_ms() + seconds * 1000ULL);
	note("unlocked for %s", duration_text(seconds));
	return 0;
}

int vault_change_key(const struct file_key *key)
{
	begin_change()->file_key = *key;
	return save_change();
}

static bool vault_trusts(const uint8_t authority[PUBLIC_KEY_SIZE])
{
	return !memcmp(vault->now.state.authority, authority, PUBLIC_KEY_SIZE);
}

bool vault_may_trust(const uint8_t authority[PUBLIC_KEY_SIZE])
{
	return !identity->certified || vault_trusts(authority);
}

/* The hosts that were approved for another domain mean nothing in this one. */
static void adopt_authority(struct state *state, const uint8_t authority[PUBLIC_KEY_SIZE])
{
	if (!vault_trusts(authority))
		state->bindings.count = 0;
	memcpy(state->authority, authority, PUBLIC_KEY_SIZE);
}

static void drop_binding(struct bindings *bindings, size_t index)
{
	struct binding *binding = &bindings->list[index];

	memmove(binding, binding + 1, (--bindings->count - index) * sizeof(*binding));
}

/*
 * Whether @update comes from an escrow that lacks the token's KEK at @index. An authority that has
 * it takes back only old epochs and shared KEKs, or all from a token that it revokes.
 */
static bool vault_forgets(const struct update *update, size_t index)
{
	const struct ncr_kek_info *held = &identity->update.keks[index];
	uint32_t epoch = le32toh(held->kek.epoch), newest = 0;

	for (size_t i = 0; i < update->kek_count; i++) {
		const struct ncr_kek_ref *ref = &update->keks[i].kek;

		if (memcmp(ref->id, held->kek.id, KEK_ID_SIZE) != 0)
			continue;
		if (le32toh(ref->epoch) == epoch)
			return sodium_memcmp(vault->draft.secrets.keys[i],
					     vault->now.secrets.keys[index], KEY_SIZE);
		newest = MAX(newest, le32toh(ref->epoch));
	}
	return newest ? newest < epoch :
			held->kind == NCR_KEK_USER && !update_revokes(update, identity->key);
}

int vault_import(struct bytes data, bool by_owner, uint8_t receipt[RECEIPT_SIZE])
{
	const struct update *current = identity->certified ? &identity->update : NULL;
	struct update *update = xalloc(sizeof(*update));
	struct state *state = begin_change();
	int err = open_update(update, data) ?:
		  update_follows(update, current, NCR_ROLE_TOKEN, identity->key);

	if (!err && !by_owner && !vault_trusts(update->authority))
		err = -EXDEV;
	for (size_t i = 0; !err && current && i < current->kek_count; i++)
		if (vault_forgets(update, i))
			err = -EMEDIUMTYPE;
	if (err)
		return end_change(err);

	if (!bytes_equal(data, current_update())) {
		adopt_authority(state, update->authority);
		for (size_t i = state->bindings.count; i--;)
			if (update_revokes(update, state->bindings.list[i].key))
				drop_binding(&state->bindings, i);
		err = state_write(HERE, state, data);
		if (err)
			return end_change(err);
		keep_update(data);
		note("took an update from the authority");
	}
	memcpy(receipt, vault->draft.secrets.receipt, RECEIPT_SIZE);
	return end_change(0);
}

void vault_kek(size_t index, struct kek *kek)
{
	const struct ncr_kek_ref *ref = &identity->update.keks[index].kek;

	memcpy(kek->ref.id, ref->id, KEK_ID_SIZE);
	kek->ref.epoch = le32toh(ref->epoch);
	memcpy(kek->key, vault->now.secrets.keys[index], KEY_SIZE);
}

const struct bindings *vault_bindings(void)
{
	return &vault->now.state.bindings;
}

const struct binding *vault_binding(const uint8_t key[PUBLIC_KEY_SIZE])
{
	const struct bindings *bindings = vault_bindings();

	for (size_t i = 0; i < bindings->count; i++)
		if (!memcmp(bindings->list[i].key, key, PUBLIC_KEY_SIZE))
			return &bindings->list[i];
	return NULL;
}

int vault_bind(const struct ncr_cert *host, const uint8_t authority[PUBLIC_KEY_SIZE],
	       uint32_t seconds)
{
	struct state *state = begin_change();
	struct bindings *bindings = &state->bindings;
	struct binding *binding;

	if (!vault_may_trust(authority))
		return end_change(-EXDEV);
	adopt_authority(state, authority);
	for (size_t i = bindings->count; i--;)
		if (!memcmp(bindings->list[i].key, host->key, PUBLIC_KEY_SIZE))
			drop_binding(bindings, i);
	if (bindings->count == MAX_BINDINGS)
		return end_change(-EMLINK);

	binding = &bindings->list[bindings->count++];
	memcpy(binding->key, host->key, PUBLIC_KEY_SIZE);
	memcpy(binding->name, host->name, NAME_SIZE);
	binding->expires = (uint64_t)time(NULL) + seconds;
	return save_change();
}

int vault_unbind(const char *name)
{
	struct bindings *bindings = &vault->now.state.bindings;
	size_t before = bindings->count;

	for (size_t i = bindings->count; i--;)
		if (!strcmp(bindings->list[i].name, name))
			drop_binding(bindings, i);
	if (bindings->count == before)
		return -ENOENT;
	return state_write(HERE, &vault->now.state, current_update());
}
