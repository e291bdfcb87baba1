/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TAG_H
#define _NCR_TAG_H

#include <ncr/directory.h>

/* @secret is a key of AES-256-GCM-SIV. */
struct ncr_tag_key *ncr_tag_key_new(const u8 *secret);

#endif /* _NCR_TAG_H */
