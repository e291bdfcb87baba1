/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_GATED_SECRET_H
#define _NCR_GATED_SECRET_H

#include "base/attrs.h"

struct ncr_key;

/* The first and last ask a token, and have the errors of <ncr/directory.h>. */
int ncr_gated_secret_make(const struct ncr_key *key, struct ncr_stream *secret);
int ncr_gated_secret_check(struct ncr_bytes secret);
struct ncr_key *ncr_gated_secret_open(const struct ncr_key *key, struct ncr_bytes secret);

#endif /* _NCR_GATED_SECRET_H */
