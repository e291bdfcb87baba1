/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TYPES_DH_GROUPS_H
#define _NCR_TYPES_DH_GROUPS_H

#include <linux/types.h>

#define NCR_DH_GENERATOR	2
#define NCR_DH_MAX_SIZE		512

extern const u8 ncr_ffdhe2048[256];
extern const u8 ncr_ffdhe3072[384];
extern const u8 ncr_ffdhe4096[512];
extern const u8 ncr_modp2048[256];
extern const u8 ncr_modp3072[384];
extern const u8 ncr_modp4096[512];

#endif /* _NCR_TYPES_DH_GROUPS_H */
