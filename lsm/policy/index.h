/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_INDEX_H
#define _NETAUTH_INDEX_H

#include <linux/cred.h>
#include <linux/netauth.h>

#include "address.h"

#define NETAUTH_NO_MATCH	U16_MAX
#define NETAUTH_SUBJECT_MATCHES	(NETAUTH_MATCH_USER | NETAUTH_MATCH_GROUP | NETAUTH_MATCH_PROGRAM)
#define NETAUTH_SHAPES		8	/* the combinations of those */
#define NETAUTH_PORT_BITS	16
#define NETAUTH_PROBES		(NETAUTH_SHAPES * (NETAUTH_PORT_BITS + 1))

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

/* A shape of subject and a size of port block, for which one right has rules. */
struct netauth_probe {
	u16 first;			/* the number of the first of them */
	u8 match;
	u8 level;
};

struct netauth_index {
	/* In order of @first, and ended by NETAUTH_NO_MATCH. */
	struct netauth_probe probes[NETAUTH_RIGHT_COUNT][NETAUTH_PROBES + 1];
	u32 bucket_count;
	struct netauth_bucket *buckets;
	struct netauth_prefix *prefixes;
};

int netauth_index_build(struct netauth_index *index, const struct netauth_rule *rules,
			unsigned int count, const u64 *programs);
void netauth_index_free(struct netauth_index *index);
unsigned int netauth_index_find(const struct netauth_index *index,
				const struct netauth_request *request);

#endif /* _NETAUTH_INDEX_H */
