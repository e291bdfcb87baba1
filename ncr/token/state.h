/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_STATE_H
#define _NCR_TOKEN_STATE_H

#include "link.h"

/* For work that calls out of this folder, and so may take its time. */
extern struct workqueue_struct *ncr_token_queue;

int ncr_state_init(void);
void ncr_state_exit(void);

struct ncr_token *ncr_token_new(u32 id, kuid_t uid, const u8 *key);
void ncr_token_put(struct ncr_token *token);
void ncr_token_retire(struct ncr_token *token);

/*
 * These take and drop the token's lock. Committing acts on whatever has changed: it starts and
 * ends sessions, begins the securing after a departure, and tells everyone.
 */
void ncr_token_begin_update(struct ncr_token *token);
void ncr_token_commit_update(struct ncr_token *token);
void ncr_token_refresh(struct ncr_token *token);
void ncr_token_end_session(struct ncr_token *token);
void ncr_token_wait_secured(struct ncr_token *token);

DEFINE_FREE(token, struct ncr_token *, if (!IS_ERR_OR_NULL(_T)) ncr_token_put(_T))

#endif /* _NCR_TOKEN_STATE_H */
