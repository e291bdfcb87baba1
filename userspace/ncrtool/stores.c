// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "stores.h"

struct search {
	struct ncr_store *store;
	struct entries found;
	size_t room;
};

static void make_room(struct search *search)
{
	const struct entry *old = search->found.at;

	search->room = 2 * search->room + 8;
	search->found.at = xalloc(search->room * sizeof(*old));
	if (old)
		memcpy(search->found.at, old, search->found.count * sizeof(*old));
}

static int stores_collect(void *arg, struct ncr_object *object, const char *path, int error)
{
	struct search *search = arg;
	struct entry entry = { search->store, object, -error, NULL };

	(void)path;
	if (!object)
		entry.problem = xformat("%s", ncr_error());
	if (search->found.count == search->room)
		make_room(search);
	search->found.at[search->found.count++] = entry;
	return 0;
}

static void search_in(struct search *search, enum ncr_kind kind, const char *label, struct bytes id)
{
	must(ncr_store_find(search->store, kind, label, label ? strlen(label) : 0, id.data, id.len,
			    stores_collect, search), "cannot search the key store");
}

struct entries store_find(struct ncr_store *store, enum ncr_kind kind, const char *label)
{
	struct search search = { .store = store };

	make_room(&search);
	search_in(&search, kind, label, bytes_of(NULL, 0));
	return search.found;
}

struct entries stores_find(enum ncr_kind kind, const char *label, struct bytes id)
{
	struct search search = { 0 };

	make_room(&search);
	for (struct ncr_store **store = stores(); *store; store++) {
		search.store = *store;
		search_in(&search, kind, label, id);
	}
	return search.found;
}

struct bytes object_field(const struct ncr_object *object, enum ncr_field field)
{
	struct bytes value;

	value.data = ncr_object_get(object, field, &value.len);
	return value;
}

void object_set(struct ncr_object *object, enum ncr_field field, struct bytes value)
{
	must(ncr_object_set(object, field, value.data, value.len), "cannot prepare the object");
}

struct ncr_object *object_new(enum ncr_kind kind, const char *label)
{
	struct ncr_object *object = allocated(ncr_object_new(kind));

	object_set(object, NCR_FIELD_LABEL, bytes_of_string(label));
	return object;
}
