// SPDX-License-Identifier: GPL-2.0-only
/* The stored form of a set of KEKs: see Documentation/kek-sets.md. */

#include <linux/string.h>

#include "descriptor.h"

#define DESCRIPTOR_MAGIC	"NCRK"
#define DESCRIPTOR_VERSION	1

static_assert(sizeof(struct ncr_descriptor) +
	      NCR_SET_MAX_KEKS * (sizeof(struct ncr_kek_ref) + NCR_SLOT_SIZE) == NCR_SET_MAX_SIZE);

void ncr_descriptor_init(struct ncr_descriptor *descriptor, unsigned int count, bool local)
{
	memcpy(descriptor->magic, DESCRIPTOR_MAGIC, sizeof(descriptor->magic));
	descriptor->version = DESCRIPTOR_VERSION;
	descriptor->count = count;
	descriptor->local = local;
	descriptor->zero = 0;
}

bool ncr_keks_are_distinct(const struct ncr_kek_ref *keks, unsigned int count)
{
	unsigned int i, j;

	for (i = 0; i < count; i++) {
		for (j = 0; j < i; j++) {
			if (!memcmp(&keks[i], &keks[j], sizeof(*keks)))
				return false;
		}
	}
	return true;
}

/* Checks the form. Only the holder of a KEK can tell whether it is authentic. */
int ncr_descriptor_check(const struct ncr_descriptor *descriptor, size_t len)
{
	if (len < sizeof(*descriptor) ||
	    memcmp(descriptor->magic, DESCRIPTOR_MAGIC, sizeof(descriptor->magic)))
		return -EBADMSG;
	if (descriptor->version != DESCRIPTOR_VERSION)
		return -EPROTONOSUPPORT;
	if (descriptor->zero || descriptor->local > 1 || !descriptor->count ||
	    descriptor->count > (descriptor->local ? 1 : NCR_SET_MAX_KEKS) ||
	    len != ncr_descriptor_size(descriptor))
		return -EBADMSG;
	return ncr_keks_are_distinct(descriptor->keks, descriptor->count) ? 0 : -EBADMSG;
}
