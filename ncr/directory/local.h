/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_LOCAL_H
#define _NCR_LOCAL_H

#include "set.h"

/* Returns the descriptor's length. */
int ncr_local_make(const struct ncr_key *kek, u8 descriptor[NCR_SET_MAX_SIZE]);
int ncr_local_open(struct ncr_set *set, const struct ncr_key *kek);

/* Each needs the set's lock, and returns an entry that it has added to the cache. */
struct ncr_entry *ncr_local_unwrap(struct ncr_set *set, const struct ncr_dirkey *key);
struct ncr_entry *ncr_local_generate(struct ncr_set *set);

#endif /* _NCR_LOCAL_H */
