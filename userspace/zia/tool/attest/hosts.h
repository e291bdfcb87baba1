/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The hosts in a token's folder, for its owner. These functions die when they fail. */
#ifndef ATTEST_HOSTS_H
#define ATTEST_HOSTS_H

#include "zia/attest/record.h"

struct known_host {
	struct known_host *next;
	const char *folder;
	const char *key;	/* in hexadecimal */
	const char *name;
};

/* The one that --host names, by its name or the start of its key; or the only one. */
const struct known_host *chosen_host(void);

struct criteria host_read(const struct known_host *host, const char *name);
/* Dies, unless @err from a record_ function is 0. */
void host_check(const struct known_host *host, int err);

#endif /* ATTEST_HOSTS_H */
