// SPDX-License-Identifier: GPL-2.0-or-later
#include <ncr/named.h>
#include <stdlib.h>

#include "kernel.h"
#include "options.h"
#include "report.h"
#include "stores.h"

const char *stores_override(void)
{
	const char *given = option(option_named("store"));
	const char *path = given ?: secure_getenv("NCR_STORE");

	if (given && !*path)
		die(STATUS_USAGE, "--store is empty; give it a directory");
	return path && *path ? path : NULL;
}

static int take_if_wanted(void *found, struct ncr_store *token)
{
	struct ncr_named named;

	if (ncr_named_describe(token, &named) || strcmp(named.label, option(option_named("in"))) != 0) {
		ncr_store_close(token);
		return 0;
	}
	*(struct ncr_store **)found = token;
	return 1;
}

static struct ncr_store *token_among(struct ncr_store **all)
{
	struct ncr_store *found = NULL;

	for (; *all && !found; all++)
		must(ncr_named_list(*all, take_if_wanted, &found), "cannot list the tokens");
	if (!found)
		die(STATUS_NOT_FOUND, "you have no token called '%s'; see 'ncrtool token list'",
		    option(option_named("in")));
	return found;
}

struct ncr_store **stores(void)
{
	static struct ncr_store *all[NCR_MAX_STORES + 1];

	if (all[0])
		return all;
	must(ncr_store_open_default(stores_override(), all), "cannot open the key store");
	if (option(option_named("in"))) {
		all[0] = token_among(all);
		all[1] = NULL;
	}
	return all;
}
