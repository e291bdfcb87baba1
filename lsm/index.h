/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_INDEX_H
#define _NETAUTH_INDEX_H

#include <linux/cred.h>
#include <linux/netauth.h>

#include "address.h"

#define NETAUTH_NO_MATCH	U16_MAX
#define NETAUTH_SUBJECT_MATCHES	(NETAUTH_MATCH_USER | NETAUTH_MATCH_GROUP | NETAUTH_MATCH_PROGRAM)
#define NETAUTH_SHAPES		8	/* the combinations of those */

struct netauth_subject {
	kuid_t uid;
	kgid_t gid;
	struct group_info *groups;
	u64 program;			/* zero without a label */
};

struct netauth_request {
	enum netauth_right right;
	struct netauth_place place;
	struct netauth_subject subject;
};

struct netauth_index {
	/* Which shapes of subject each right's rules have, and for each which port levels. */
	u8 shapes[NETAUTH_RIGHT_COUNT];
	u32 levels[NETAUTH_RIGHT_COUNT][NETAUTH_SHAPES];
	unsigned int bucket_bits;
	struct netauth_bucket *buckets;
	struct netauth_prefix *prefixes;
};

int netauth_index_build(struct netauth_index *index, const struct netauth_rule *rules,
			unsigned int count, const u64 *programs);
void netauth_index_free(struct netauth_index *index);
unsigned int netauth_index_find(const struct netauth_index *index,
				const struct netauth_request *request);

#endif /* _NETAUTH_INDEX_H */
