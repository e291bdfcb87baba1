// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/kernel.h"
#include "common/report.h"
#include "data.h"
#include "stores.h"

static int seal_one(void *store, struct ncr_object *object, const char *path, int error)
{
	int result = object ? ncr_object_seal(object, kernel()) : error;

	if (result > 0)
		result = ncr_store_update(store, object);
	if (result < 0)
		note("cannot seal the data in %s: %s", path, ncr_error());
	ncr_object_free(object);
	return 0;
}

void seal_stored_data(void)
{
	struct ncr_store *store = stores()[0];

	if (ncr_store_find(store, NCR_KIND_DATA, NULL, 0, NULL, 0, seal_one, store) < 0)
		note("cannot look for data to seal: %s", ncr_error());
}
