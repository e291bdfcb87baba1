// SPDX-License-Identifier: GPL-2.0-or-later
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

struct ncr_store **stores(void)
{
	static struct ncr_store *all[NCR_MAX_STORES + 1];

	if (!all[0])
		must(ncr_store_open_default(stores_override(), all), "cannot open the key store");
	return all;
}
