/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A policy, joined with the enrolled keys, the accounts and the tunnel: all that a load takes. */
#ifndef NETAUTH_PLAN_H
#define NETAUTH_PLAN_H

#include "accounts/account-state.h"
#include "policy/policy.h"
#include "wireguard.h"

/* The tag of the rules that stop a disabled or revoked user from authenticating elsewhere. */
#define TAG_DISABLED	UINT32_MAX
/* That of the rule that stops everybody while the policy has errors. */
#define TAG_ERRORS	(UINT32_MAX - 1)

struct plan {
	const struct policy *policy;
	const struct enrolled *enrolled;	/* with the roster */
	struct wireguard wireguard;
	LIST(struct account_state) accounts;	/* one for each enrolled key, by uid */
	LIST(struct account_state) shared;	/* one for each service, with or without a user */
	LIST(struct host) hosts;		/* those that the tunnel vouches for */
};

/* @path, from / and without links, if it exists. */
const char *absolute(const char *path);

/* The one that netauth looks after, or else that of the policy in force, or else "". */
const char *tunnel_interface(const struct enrolled *own);

struct plan *plan_make(const struct policy *policy, const struct enrolled *enrolled);
/* Why @service refuses the holder of @account's key before any rule is read, or NULL. */
const char *plan_obstacle(const struct plan *plan, const struct service *service,
			  const struct account_state *account);
/* Whether the kernel has exactly this in force. */
bool plan_is_in_force(const struct plan *plan);

/* It needs the hooks, and admin_lock(). It also saves what the next boot may need. */
void plan_load(struct plan *plan);
/* Returns an open /dev/netauth that answers NETAUTH_QUERY_TRIAL from the plan. */
int plan_try(const struct plan *plan);

/* Loads the policy in force again if its surroundings have changed. Returns whether they had. */
bool plan_refresh(void);
/* Brings the tunnel's peers into line too, all but their endpoints, and then unlocks. */
void plan_follow_roster(void);

#endif /* NETAUTH_PLAN_H */
