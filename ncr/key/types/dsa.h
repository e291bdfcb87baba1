/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TYPES_DSA_H
#define _NCR_TYPES_DSA_H

#include "backend/backend.h"

struct ncr_key;

struct ncr_dsa_group ncr_dsa_group_of(const struct ncr_key *key);

#endif /* _NCR_TYPES_DSA_H */
