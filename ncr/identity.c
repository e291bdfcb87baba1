// SPDX-License-Identifier: GPL-2.0-only
/* Keys of purpose netauth, and the secrets that are agreed under them. */

#include <crypto/blake2s.h>
#include <crypto/curve25519.h>
#include <linux/export.h>
#include <linux/mutex.h>
#include <linux/once.h>
#include <linux/slab.h>
#include <ncr/identity.h>

#include "backend/backend.h"
#include "device.h"
#include "gate/gate.h"
#include "key/key.h"
#include "token/token.h"

static_assert(NCR_IDENTITY_SIZE == NCR_ED25519_KEY_SIZE);
static_assert(NCR_IDENTITY_SIG_SIZE == NCR_ED25519_SIG_SIZE);
static_assert(NCR_PACT_SHARE_SIZE == CURVE25519_KEY_SIZE);

enum pact_state { PACT_OFFERED, PACT_AGREED, PACT_WIPED };

struct ncr_pact {
	struct ncr_key *key;		/* NULL on a server */
	struct list_head link;		/* in keyed_pacts, if it has a key */
	struct mutex lock;		/* of the rest */
	enum pact_state state;
	u8 secret[CURVE25519_KEY_SIZE];	/* our share's while offered, then the agreed one */
};

static LIST_HEAD(keyed_pacts);
static DEFINE_MUTEX(keyed_pacts_lock);

static int gate_error(int err)
{
	return err == -ENOMEDIUM || err == -ENXIO ? -EKEYEXPIRED : err;
}

struct ncr_key *ncr_identity_get(int fd, u32 handle)
{
	struct ncr_key *key = ncr_key_from_fd(fd, handle, NCR_PURPOSE_NETAUTH);
	int err = -EPERM;

	if (IS_ERR(key))
		return key;
	if (key->type->family == &ncr_ed25519_family && key->class == NCR_CLASS_PRIVATE)
		err = gate_error(ncr_gate_check(key));
	if (!err)
		return key;
	ncr_key_put(key);
	return ERR_PTR(err);
}
EXPORT_SYMBOL_GPL(ncr_identity_get);

struct ncr_key *ncr_identity_hold(struct ncr_key *key)
{
	return ncr_key_get(key);
}
EXPORT_SYMBOL_GPL(ncr_identity_hold);

void ncr_identity_put(struct ncr_key *key)
{
	ncr_key_put(key);
}
EXPORT_SYMBOL_GPL(ncr_identity_put);

const u8 *ncr_identity_public(const struct ncr_key *key)
{
	return ncr_key_part(key, NCR_ATTR_PUBLIC);
}
EXPORT_SYMBOL_GPL(ncr_identity_public);

int ncr_identity_sign(struct ncr_key *key, const void *text, size_t len, u8 *sig)
{
	const struct ncr_key *open = ncr_gate_enter(key);
	int err;

	if (IS_ERR(open))
		return gate_error(PTR_ERR(open));
	err = ncr_ed25519_sign(ncr_key_part(open, NCR_ATTR_SECRET), ncr_identity_public(open),
			       text, len, sig);
	ncr_gate_leave(key);
	return err;
}
EXPORT_SYMBOL_GPL(ncr_identity_sign);

int ncr_identity_verify(const u8 *public, const void *text, size_t len, const u8 *sig)
{
	return ncr_ed25519_verify(public, text, len, sig);
}
EXPORT_SYMBOL_GPL(ncr_identity_verify);

static void psk_wipe(struct ncr_pact *pact)
{
	lockdep_assert_held(&pact->lock);
	memzero_explicit(pact->secret, sizeof(pact->secret));
	pact->state = PACT_WIPED;
}

/* Wipes the pact if its key's token is away, and returns its state. */
static enum pact_state psk_review(struct ncr_pact *pact)
{
	if (pact->key && ncr_gate_check(pact->key))
		psk_wipe(pact);
	return pact->state;
}

static int review_all(struct notifier_block *block, unsigned long event, void *data)
{
	struct ncr_pact *pact;

	guard(mutex)(&keyed_pacts_lock);
	list_for_each_entry(pact, &keyed_pacts, link) {
		guard(mutex)(&pact->lock);
		psk_review(pact);
	}
	return NOTIFY_OK;
}

/* The chain is this module's own, so the block never has to leave it. */
static struct notifier_block loss_watcher = { .notifier_call = review_all };

static noinline int psk_offer(struct ncr_pact *pact, u8 *share)
{
	curve25519_generate_secret(pact->secret);
	return curve25519_generate_public(share, pact->secret) ? 0 : -EDOM;
}

struct ncr_pact *ncr_pact_new(struct ncr_key *key, u8 *share)
{
	struct ncr_pact *pact = kzalloc(sizeof(*pact), GFP_KERNEL);
	int err;

	if (!pact)
		return ERR_PTR(-ENOMEM);
	mutex_init(&pact->lock);
	err = ncr_wipe_stack(psk_offer(pact, share));
	if (err) {
		kfree_sensitive(pact);
		return ERR_PTR(err);
	}
	if (key) {
		DO_ONCE_SLEEPABLE(blocking_notifier_chain_register, &ncr_token_losses,
				  &loss_watcher);
		pact->key = ncr_key_get(key);
		scoped_guard(mutex, &keyed_pacts_lock)
			list_add(&pact->link, &keyed_pacts);
	}
	return pact;
}
EXPORT_SYMBOL_GPL(ncr_pact_new);

static noinline int psk_agree(struct ncr_pact *pact, const u8 *peer_share, const void *text, size_t len)
{
	u8 shared[CURVE25519_KEY_SIZE];

	if (!curve25519(shared, pact->secret, peer_share))
		return -EDOM;
	blake2s(pact->secret, text, shared, sizeof(pact->secret), len, sizeof(shared));
	memzero_explicit(shared, sizeof(shared));
	pact->state = PACT_AGREED;
	return 0;
}

int ncr_pact_agree(struct ncr_pact *pact, const u8 *peer_share, const void *text, size_t len)
{
	guard(mutex)(&pact->lock);
	if (psk_review(pact) != PACT_OFFERED)
		return -EKEYEXPIRED;
	return ncr_wipe_stack(psk_agree(pact, peer_share, text, len));
}
EXPORT_SYMBOL_GPL(ncr_pact_agree);

static noinline int psk_authenticate(const struct ncr_pact *pact, const void *text, size_t len, u8 *mac)
{
	blake2s(mac, text, pact->secret, NCR_PACT_MAC_SIZE, len, sizeof(pact->secret));
	return 0;
}

int ncr_pact_mac(struct ncr_pact *pact, const void *text, size_t len, u8 *mac)
{
	guard(mutex)(&pact->lock);
	if (psk_review(pact) != PACT_AGREED)
		return -EKEYEXPIRED;
	return ncr_wipe_stack(psk_authenticate(pact, text, len, mac));
}
EXPORT_SYMBOL_GPL(ncr_pact_mac);

void ncr_pact_free(struct ncr_pact *pact)
{
	if (!pact)
		return;
	if (pact->key) {
		scoped_guard(mutex, &keyed_pacts_lock)
			list_del(&pact->link);
		ncr_key_put(pact->key);
	}
	kfree_sensitive(pact);
}
EXPORT_SYMBOL_GPL(ncr_pact_free);
