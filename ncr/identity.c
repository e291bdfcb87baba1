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
#include "base/compat.h"
#include "device.h"
#include "gate/gate.h"
#include "key/key.h"
#include "token/token.h"

static_assert(NCR_IDENTITY_SIZE == NCR_ED25519_KEY_SIZE);
static_assert(NCR_IDENTITY_SIG_SIZE == NCR_ED25519_SIG_SIZE);
static_assert(NCR_PSK_SHARE_SIZE == CURVE25519_KEY_SIZE);

enum psk_state { PSK_OFFERED, PSK_AGREED, PSK_WIPED };

struct ncr_psk {
	struct ncr_key *key;		/* NULL on a server */
	struct list_head link;		/* in keyed_psks, if it has a key */
	struct mutex lock;		/* of the rest */
	enum psk_state state;
	u8 secret[CURVE25519_KEY_SIZE];	/* our share's while offered, then the agreed one */
};

static LIST_HEAD(keyed_psks);
static DEFINE_MUTEX(keyed_psks_lock);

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

static void psk_wipe(struct ncr_psk *psk)
{
	lockdep_assert_held(&psk->lock);
	memzero_explicit(psk->secret, sizeof(psk->secret));
	psk->state = PSK_WIPED;
}

/* Wipes the PSK if its key's token is away, and returns its state. */
static enum psk_state psk_review(struct ncr_psk *psk)
{
	if (psk->key && ncr_gate_check(psk->key))
		psk_wipe(psk);
	return psk->state;
}

static int review_all(struct notifier_block *block, unsigned long event, void *data)
{
	struct ncr_psk *psk;

	guard(mutex)(&keyed_psks_lock);
	list_for_each_entry(psk, &keyed_psks, link) {
		guard(mutex)(&psk->lock);
		psk_review(psk);
	}
	return NOTIFY_OK;
}

/* The chain is this module's own, so the block never has to leave it. */
static struct notifier_block loss_watcher = { .notifier_call = review_all };

static noinline int psk_offer(struct ncr_psk *psk, u8 *share)
{
	curve25519_generate_secret(psk->secret);
	return curve25519_generate_public(share, psk->secret) ? 0 : -EDOM;
}

struct ncr_psk *ncr_psk_new(struct ncr_key *key, u8 *share)
{
	struct ncr_psk *psk = kzalloc(sizeof(*psk), GFP_KERNEL);
	int err;

	if (!psk)
		return ERR_PTR(-ENOMEM);
	mutex_init(&psk->lock);
	err = ncr_wipe_stack(psk_offer(psk, share));
	if (err) {
		kfree_sensitive(psk);
		return ERR_PTR(err);
	}
	if (key) {
		DO_ONCE_SLEEPABLE(blocking_notifier_chain_register, &ncr_token_losses,
				  &loss_watcher);
		psk->key = ncr_key_get(key);
		scoped_guard(mutex, &keyed_psks_lock)
			list_add(&psk->link, &keyed_psks);
	}
	return psk;
}
EXPORT_SYMBOL_GPL(ncr_psk_new);

static noinline int psk_agree(struct ncr_psk *psk, const u8 *peer_share, const void *text,
			      size_t len)
{
	u8 shared[CURVE25519_KEY_SIZE];

	if (!curve25519(shared, psk->secret, peer_share))
		return -EDOM;
	blake2s(shared, sizeof(shared), text, len, psk->secret, sizeof(psk->secret));
	memzero_explicit(shared, sizeof(shared));
	psk->state = PSK_AGREED;
	return 0;
}

int ncr_psk_agree(struct ncr_psk *psk, const u8 *peer_share, const void *text, size_t len)
{
	guard(mutex)(&psk->lock);
	if (psk_review(psk) != PSK_OFFERED)
		return -EKEYEXPIRED;
	return ncr_wipe_stack(psk_agree(psk, peer_share, text, len));
}
EXPORT_SYMBOL_GPL(ncr_psk_agree);

static noinline int psk_authenticate(const struct ncr_psk *psk, const void *text, size_t len,
				     u8 *mac)
{
	blake2s(psk->secret, sizeof(psk->secret), text, len, mac, NCR_PSK_MAC_SIZE);
	return 0;
}

int ncr_psk_mac(struct ncr_psk *psk, const void *text, size_t len, u8 *mac)
{
	guard(mutex)(&psk->lock);
	if (psk_review(psk) != PSK_AGREED)
		return -EKEYEXPIRED;
	return ncr_wipe_stack(psk_authenticate(psk, text, len, mac));
}
EXPORT_SYMBOL_GPL(ncr_psk_mac);

void ncr_psk_free(struct ncr_psk *psk)
{
	if (!psk)
		return;
	if (psk->key) {
		scoped_guard(mutex, &keyed_psks_lock)
			list_del(&psk->link);
		ncr_key_put(psk->key);
	}
	kfree_sensitive(psk);
}
EXPORT_SYMBOL_GPL(ncr_psk_free);
