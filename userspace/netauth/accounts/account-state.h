/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether an enrolled user may be served now, by the system's account databases. */
#ifndef NETAUTH_ACCOUNT_STATE_H
#define NETAUTH_ACCOUNT_STATE_H

#include "directory.h"
#include "netauth/members/enrolled.h"

/* The primary one is first. */
struct groups {
	gid_t *at;
	size_t count;
};

struct account_state {
	const struct user *user;
	const char *problem;	/* NULL, or one word such as "locked" */
	uint64_t expires;	/* seconds since 1970, or zero */
	struct groups groups;
	enum doubt groups_doubt;
	const char *entry;	/* "NAME:HOME:SHELL" */
	bool ignores_lock;	/* 'usermod --lock' would change nothing */
};

/* It needs root, to read the shadow database. A user with no uid gets that of the name. */
struct account_state account_state_of(struct user *user);
struct groups groups_of(const char *name, gid_t primary);
/* Sees to it that 'usermod --lock' will show. Returns false, having said why, if it cannot. */
bool account_make_lockable(const struct account_state *account);

#endif /* NETAUTH_ACCOUNT_STATE_H */
