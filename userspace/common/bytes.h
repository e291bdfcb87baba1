/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs of bytes, and the pools that own them. */
#ifndef COMMON_BYTES_H
#define COMMON_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define __printf(fmt, first)	__attribute__((format(printf, fmt, first)))

#define for_each_row(row, table) \
	for (typeof(&(table)[0]) row = (table); row < (table) + ARRAY_SIZE(table); row++)

/* A view of memory that something else owns. */
struct bytes {
	const uint8_t *data;
	size_t len;
};

static inline struct bytes bytes_of(const void *data, size_t len)
{
	return (struct bytes){ data, len };
}

static inline struct bytes bytes_of_string(const char *string)
{
	return bytes_of(string, strlen(string));
}

/* Not for secrets: it stops at the first difference. */
static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.len == b.len && (!a.len || !memcmp(a.data, b.data, a.len));
}

static inline bool bytes_start_with(struct bytes all, struct bytes start)
{
	return all.len >= start.len && bytes_equal(bytes_of(all.data, start.len), start);
}

static inline bool bytes_are_zero(struct bytes all)
{
	return !all.len || (!*all.data && !memcmp(all.data, all.data + 1, all.len - 1));
}

/* Takes @len bytes, which must be there, off the front of @from. */
static inline struct bytes bytes_take(struct bytes *from, size_t len)
{
	struct bytes front = { from->data, len };

	from->data += len;
	from->len -= len;
	return front;
}

/* A big-endian number without its leading zeros. */
static inline struct bytes magnitude(struct bytes number)
{
	while (number.len && !*number.data)
		bytes_take(&number, 1);
	return number;
}

/* Memory that is wiped and freed all at once. A zeroed pool is an empty one. */
struct pool {
	struct pool_block *blocks;
};

/* Zeroed memory with one more zero byte after it, or NULL. */
void *pool_alloc(struct pool *pool, size_t size);
void pool_wipe(struct pool *pool);
/* Only what was allocated since @kept was the newest block. */
void pool_wipe_to(struct pool *pool, const struct pool_block *kept);

#endif /* COMMON_BYTES_H */
