// SPDX-License-Identifier: LGPL-2.1-or-later
/* Handles that threads follow without a lock. Every atomic access is sequentially consistent. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "table.h"

#define INDEX_MASK ((1UL << TABLE_INDEX_BITS) - 1)

static int chunk_of(CK_ULONG index)
{
	return 32 - __builtin_clz(index);
}

static CK_ULONG chunk_size(int chunk)
{
	return 1UL << (chunk - 1);
}

/* The only seat that could have @handle, if that seat exists. */
static struct table_seat *seat_of(struct table *table, CK_ULONG handle)
{
	CK_ULONG index = handle & INDEX_MASK;
	struct table_seat *seats;

	if (index < ARRAY_SIZE(table->first))
		return &table->first[index];
	seats = table->chunks[chunk_of(index)];
	return seats ? &seats[index - chunk_size(chunk_of(index))] : NULL;
}

/* The item comes first: a seat gets its next handle before it gets its next item. */
static void *item_of(struct table_seat *seat, CK_ULONG handle)
{
	void *item = seat->item;

	return seat->handle == handle ? item : NULL;
}

void *table_get(struct table *table, CK_ULONG handle)
{
	struct table_seat *seat = seat_of(table, handle);

	return seat ? item_of(seat, handle) : NULL;
}

void *table_claim(struct table *table, CK_ULONG handle, bool (*claim)(void *item))
{
	struct table_seat *seat = seat_of(table, handle);
	void *item;

	/* Only those who saw an item are counted, so that none can keep table_set() waiting. */
	if (!seat || !item_of(seat, handle))
		return NULL;
	seat->claimers++;
	item = item_of(seat, handle);
	if (item && !claim(item))
		item = NULL;
	seat->claimers--;
	return item;
}

static bool add_chunk(struct table *table, int chunk)
{
	size_t size = chunk_size(chunk) * sizeof(struct table_seat);
	struct table_seat *seats = aligned_alloc(CACHE_LINE, size);

	if (seats)
		table->chunks[chunk] = memset(seats, 0, size);
	return seats;
}

CK_ULONG table_reserve(struct table *table)
{
	struct table_seat *seat = table->free;
	CK_ULONG index = table->last_index + 1;

	if (seat) {
		table->free = seat->next_free;
		return seat->handle;
	}
	if (index > INDEX_MASK || (!seat_of(table, index) && !add_chunk(table, chunk_of(index))))
		return CK_INVALID_HANDLE;
	seat_of(table, index)->handle = index;
	table->last_index = index;
	return index;
}

/* It sleeps, since yielding would not let a claimer of lower priority finish. */
static void table_empty(struct table_seat *seat)
{
	seat->item = NULL;
	while (seat->claimers)
		nanosleep(&(struct timespec){ .tv_nsec = 1000 }, NULL);
}

void table_set(struct table *table, CK_ULONG handle, void *item)
{
	struct table_seat *seat = seat_of(table, handle);

	table_empty(seat);
	seat->item = item;
}

void table_remove(struct table *table, CK_ULONG handle)
{
	struct table_seat *seat = seat_of(table, handle);

	table_empty(seat);
	/* A seat that has run out of handles is retired. */
	if (__builtin_add_overflow(handle, INDEX_MASK + 1, &handle))
		return;
	seat->handle = handle;
	seat->next_free = table->free;
	table->free = seat;
}

void table_inherit(struct table *table)
{
	for (CK_ULONG index = 1; index <= table->last_index; index++) {
		struct table_seat *seat = seat_of(table, index);

		if (seat->claimers)
			seat->claimers = 0;
	}
}
