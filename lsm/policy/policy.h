/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_POLICY_H
#define _NETAUTH_POLICY_H

#include "filter.h"
#include "index.h"

struct xarray;

struct netauth_account {
	u8 key[NETAUTH_KEY_SIZE];
	u16 port;			/* of a shared account, whose key is zeros; or zero */
	u16 flags;
	time64_t expires;
	const struct cred *cred;	/* NULL in a trial */
};

struct netauth_peer {
	struct netauth_range range;
	u8 key[NETAUTH_KEY_SIZE];
};

struct netauth_executable {
	struct file *file;		/* NULL if there is none; it pins the inode */
	const struct inode *inode;
	u64 program;
};

/* A policy as it is enforced. It never changes. Each array but the rules is sorted. */
struct netauth_ruleset {
	struct netauth_policy head;	/* its tables give the arrays' lengths */
	struct netauth_index index;
	struct netauth_rule *rules;
	struct netauth_service *services;
	struct netauth_account *accounts;
	struct netauth_peer *peers;
	struct netauth_executable *executables;
	void *annex;
	struct netauth_filter filters[NETAUTH_FILTERED_RIGHTS];
};

void netauth_policy_init(void);
struct netauth_ruleset *netauth_policy_new(struct netauth_policy *head, struct xarray *creds);
void netauth_policy_free(struct netauth_ruleset *policy);
u64 netauth_program_id(const char *path);

const struct netauth_service *netauth_policy_service(const struct netauth_ruleset *policy,
						     u16 port);
const struct netauth_account *netauth_policy_account(const struct netauth_ruleset *policy,
						     const u8 *key);
const struct netauth_account *netauth_policy_worker(const struct netauth_ruleset *policy,
						    const u8 *key, u16 port);
const struct netauth_peer *netauth_policy_peer(const struct netauth_ruleset *policy,
					       const struct in6_addr *address);
u64 netauth_policy_program(const struct netauth_ruleset *policy, const struct file *file);

#endif /* _NETAUTH_POLICY_H */
