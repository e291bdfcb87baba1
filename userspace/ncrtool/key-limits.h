/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where, until when and how often a key may be used. */
#ifndef NCRTOOL_KEY_LIMITS_H
#define NCRTOOL_KEY_LIMITS_H

#include <ncr/ncr.h>

#include "options.h"

#define LIMIT_OPTIONS (OPT(SERVICE) | OPT(CGROUP) | OPT(RATE) | OPT(LAST_DAY) | OPT(AUDIT))

/* Adds what the options ask for, but --audit. The rest stays as in @old, which may be NULL. */
void limits_set(struct ncr_params *params, const struct ncr_params *old);
/* Those of a key's description: for a table, or NULL if it has none, and in a JSON object. */
const char *limits_text(const struct ncr_params *info);
void limits_json(const struct ncr_params *info);
struct ncr_key_limits limits_of(const struct ncr_params *info);

#endif /* NCRTOOL_KEY_LIMITS_H */
