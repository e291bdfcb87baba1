/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arrays that grow. A zeroed one is empty. Adding to one may move its items. */
#ifndef NETAUTH_LIST_H
#define NETAUTH_LIST_H

#include "common/memory.h"

#define LIST(type) struct { type *at; size_t count; }

/* The room is the count, rounded up to a power of two. */
static inline void *list_room(void *items, size_t count, size_t size)
{
	void *larger;

	if (count & (count - 1))
		return items;
	larger = xalloc((2 * count + 1) * size);
	return items ? memcpy(larger, items, count * size) : larger;
}

#define list_add(list, ...) do { \
	(list).at = list_room((list).at, (list).count, sizeof(typeof(*(list).at))); \
	(list).at[(list).count] = (__VA_ARGS__); \
	(list).count++; \
} while (0)

#define for_each(item, list) \
	for (typeof(*(list).at) *item = (list).at; item && item < (list).at + (list).count; item++)

#define list_bytes(list) bytes_of((list).at, (list).count * sizeof(typeof(*(list).at)))

#endif /* NETAUTH_LIST_H */
