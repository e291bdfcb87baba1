/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Token-gated keys. A gated struct ncr_key has only its public components, and
 * outlasts any departure. These functions take ungated keys too, which always pass.
 */
#ifndef _NCR_GATE_H
#define _NCR_GATE_H

struct ncr_key;

/*
 * Whether the key could be used now. Never sleeps. When its token leaves, this
 * fails from before ncr_token_losses is called until that has returned.
 * -ENOMEDIUM: the token is away. -ENXIO: the owner has no token with the KEK.
 */
int ncr_gate_check(const struct ncr_key *key);

/*
 * The key with its secret components, until ncr_gate_leave(@key). It may ask the
 * token, killably, but never waits for one that is away. Wiping waits for whoever
 * is inside, so only compute there: no user memory, and no waiting.
 */
const struct ncr_key *ncr_gate_enter(const struct ncr_key *key);
void ncr_gate_leave(const struct ncr_key *key);

#endif /* _NCR_GATE_H */
