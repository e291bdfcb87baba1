/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_DESCRIPTOR_H
#define _NCR_DESCRIPTOR_H

#include "siv.h"
#include "token/token.h"

#define NCR_SLOT_SIZE (NCR_SIV_SIZE + NCR_KDF_KEY_SIZE)

/* A set as it is stored. A slot for each KEK follows @keks, with the set key in it. */
struct ncr_descriptor {
	u8 magic[4];
	u8 version;
	u8 count;
	u8 local;
	u8 zero;
	struct ncr_kek_ref keks[];
};

void ncr_descriptor_init(struct ncr_descriptor *descriptor, unsigned int count, bool local);
int ncr_descriptor_check(const struct ncr_descriptor *descriptor, size_t len);
bool ncr_keks_are_distinct(const struct ncr_kek_ref *keks, unsigned int count);

/* Where the slots start. */
static inline size_t ncr_descriptor_head_size(const struct ncr_descriptor *descriptor)
{
	return struct_size(descriptor, keks, descriptor->count);
}

static inline size_t ncr_descriptor_size(const struct ncr_descriptor *descriptor)
{
	return ncr_descriptor_head_size(descriptor) + descriptor->count * NCR_SLOT_SIZE;
}

/* What every slot authenticates. */
static inline struct ncr_siv_context ncr_descriptor_context(const struct ncr_descriptor *descriptor)
{
	return (struct ncr_siv_context){ "set key", descriptor,
					 ncr_descriptor_head_size(descriptor) };
}

/* The key of @kek's slot in any set. */
static inline int ncr_descriptor_slot_key(struct ncr_siv *siv, const u8 *kek, u8 out[NCR_KDF_SIZE])
{
	return ncr_siv_derive(siv, kek, &(struct ncr_siv_context){ "ncr kek 1" }, out);
}

#endif /* _NCR_DESCRIPTOR_H */
