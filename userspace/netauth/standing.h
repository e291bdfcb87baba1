/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether an enrolled user may be served now, by the system's account databases. */
#ifndef NETAUTH_STANDING_H
#define NETAUTH_STANDING_H

#include "enrolled.h"

/* The primary one is first. */
struct groups {
	gid_t *at;
	size_t count;
};

struct standing {
	const struct user *user;
	const char *problem;	/* NULL, or one word such as "locked"; then the rest is not set */
	uint64_t expires;	/* seconds since 1970, or zero */
	struct groups groups;
};

/* It needs root, to read the shadow database. */
struct standing standing_of(const struct user *user);
struct groups groups_of(const char *name, gid_t primary);

#endif /* NETAUTH_STANDING_H */
