/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_TABLE_H
#define NCR_PKCS11_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "cryptoki.h"

#define TABLE_INDEX_BITS	24
#define TABLE_FIRST_BITS	6
#define CACHE_LINE		64

struct table_seat {
	_Atomic CK_ULONG handle;	/* the seat's index, below a count of its earlier uses */
	void *_Atomic item;
	atomic_uint claimers;		/* threads inside table_claim() */
	struct table_seat *next_free;
} __attribute__((aligned(CACHE_LINE)));

/*
 * Leads from handles to items in constant time. All zeros is empty. A handle is
 * never given out twice. Seats never move and are never freed, which is what lets
 * table_claim() do without a lock; chunk N has those whose index has N bits.
 */
struct table {
	struct table_seat first[1 << TABLE_FIRST_BITS];
	struct table_seat *_Atomic chunks[TABLE_INDEX_BITS + 1];
	struct table_seat *free;
	CK_ULONG last_index;
};

/*
 * Takes no lock and never waits. Returns @handle's item if @claim, which must do
 * neither, has made it safe to use. After NULL, ask table_get() to be sure.
 */
void *table_claim(struct table *table, CK_ULONG handle, bool (*claim)(void *item));

/* The caller of the rest holds the module's lock. */

/* A new handle that leads to NULL, or CK_INVALID_HANDLE without memory. */
CK_ULONG table_reserve(struct table *table);
void *table_get(struct table *table, CK_ULONG handle);
/* Once either of these has returned, nobody can claim the item that was there. */
void table_set(struct table *table, CK_ULONG handle, void *item);
void table_remove(struct table *table, CK_ULONG handle);
/* In the child of fork(), forgets the parent's other threads. */
void table_inherit(struct table *table);

#endif /* NCR_PKCS11_TABLE_H */
