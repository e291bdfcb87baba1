/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The running token's keys and bindings. Each change reaches the disk before it takes effect,
 * and those that can fail return a negative errno. All but the first six calls need it unlocked.
 */
#ifndef TOKEN_VAULT_H
#define TOKEN_VAULT_H

#include "state.h"

/* What outlasts a lock, so that the token can tell its hosts why it does not serve them. */
struct identity {
	uint8_t secret[KEY_SIZE];
	uint8_t key[PUBLIC_KEY_SIZE];
	uint8_t box_key[PUBLIC_KEY_SIZE];
	bool certified;
	struct update update;		/* if @certified */
};

/* The state is in the current directory. */
void vault_init(void);
/* NULL before the first unlock. */
const struct identity *vault_identity(void);
/* Milliseconds of the unlock that are left. Locks the vault if there are none. */
uint64_t vault_time_left(void);
/* A descriptor that is readable when vault_time_left() is due to be called. */
int vault_timer(void);
/* -EKEYREJECTED: @key is not from the PIN. */
int vault_unlock(const uint8_t key[KEY_SIZE], uint32_t seconds);
void vault_lock(void);

int vault_change_key(const struct file_key *key);

/* Whether the token's authority is @authority, or can still become it. */
bool vault_may_trust(const uint8_t authority[PUBLIC_KEY_SIZE]);
/*
 * Errors as in update.h, and -EMEDIUMTYPE if it is from an escrow that lacks one of the KEKs here.
 * Only @by_owner can an update bring the token's first authority.
 */
int vault_import(struct bytes data, bool by_owner, uint8_t receipt[RECEIPT_SIZE]);
/* Copies the KEK that is at @index in the identity's update. */
void vault_kek(size_t index, struct kek *kek);

const struct bindings *vault_bindings(void);
const struct binding *vault_binding(const uint8_t key[PUBLIC_KEY_SIZE]);
/* -EXDEV: see vault_may_trust(). -EMLINK: there are too many. */
int vault_bind(const struct ncr_cert *host, const uint8_t authority[PUBLIC_KEY_SIZE],
	       uint32_t seconds);
/* -ENOENT: no host has that name. It takes effect even if it cannot be saved. */
int vault_unbind(const char *name);

#endif /* TOKEN_VAULT_H */
