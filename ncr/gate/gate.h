/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Token-gated keys. A gated struct ncr_key has only its public components, and
 * outlasts any departure. Its gate has the secret ones encrypted under a directory
 * key, and while the token is present it may have a whole copy of the key.
 */
#ifndef _NCR_GATE_H
#define _NCR_GATE_H

#include "base/attrs.h"

struct ncr_key;

/*
 * Whether the key could be used now. Never sleeps. When its token leaves, this
 * fails from before ncr_token_losses is called until that has returned.
 * -ENOMEDIUM: the token is away. -ENXIO: the owner has no token with the KEK.
 * This and the next two take ungated keys too, which always pass.
 */
int ncr_gate_check(const struct ncr_key *key);

/*
 * The key with its secret components, until ncr_gate_leave(@key). It may ask the
 * token, killably, but never waits for one that is away. Wiping waits for whoever
 * is inside, so only compute there: no user memory, and no waiting.
 */
const struct ncr_key *ncr_gate_enter(const struct ncr_key *key);
void ncr_gate_leave(const struct ncr_key *key);

/* For a key that has no handle yet. The first does nothing unless its policy has a gate. */
int ncr_gate_close(struct ncr_request *req, struct ncr_key *key);
int ncr_gate_attach(struct ncr_request *req, struct ncr_key *key, struct ncr_bytes secret);

int ncr_gate_explain(struct ncr_request *req, int err);

void ncr_gate_init(void);

#endif /* _NCR_GATE_H */
