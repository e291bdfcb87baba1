// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>

#include "bytes.h"

struct pool_block {
	struct pool_block *next;
	size_t size;
	max_align_t data[];
};

void *pool_alloc(struct pool *pool, size_t size)
{
	struct pool_block *block;

	if (size > SIZE_MAX / 2)
		return NULL;
	block = calloc(1, sizeof(*block) + size + 1);
	if (!block)
		return NULL;
	block->size = size;
	block->next = pool->blocks;
	pool->blocks = block;
	return block->data;
}

void pool_wipe_to(struct pool *pool, const struct pool_block *kept)
{
	while (pool->blocks != kept) {
		struct pool_block *block = pool->blocks;

		pool->blocks = block->next;
		explicit_bzero(block->data, block->size);
		free(block);
	}
}

void pool_wipe(struct pool *pool)
{
	pool_wipe_to(pool, NULL);
}
