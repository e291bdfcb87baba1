/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_FETCH_H
#define _NCR_FETCH_H

#include "set.h"

/* The most keys in one request. */
#define NCR_FETCH_MAX 128

/* Neither may be called with the set's lock, and neither waits for the token. */
int ncr_fetch_keys(struct ncr_set *set, const struct ncr_dirkey *keys, unsigned int count);
int ncr_fetch_fresh(struct ncr_set *set);

#endif /* _NCR_FETCH_H */
