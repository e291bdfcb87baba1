// SPDX-License-Identifier: GPL-2.0-only
#include <linux/align.h>
#include <linux/bug.h>
#include <linux/overflow.h>
#include <linux/slab.h>

#include "arena.h"
#include "section.h"

/* The libraries' vector routines need this, and their totals allow for it. */
#define PIECE_ALIGNMENT 32

struct ncr_arena {
	size_t size, used;
	u8 memory[] __aligned(PIECE_ALIGNMENT);
};

struct ncr_arena *ncr_arena_enter(size_t size)
{
	struct ncr_arena *arena = kvmalloc(struct_size(arena, memory, size), GFP_KERNEL);

	if (!arena)
		return NULL;
	arena->size = size;
	arena->used = 0;
	ncr_section_begin();
	return arena;
}

void ncr_arena_leave(struct ncr_arena *arena)
{
	ncr_section_end();
	kvfree_sensitive(arena, struct_size(arena, memory, arena->size));
}

void *ncr_arena_take(struct ncr_arena *arena, size_t size)
{
	size = ALIGN(size, PIECE_ALIGNMENT);
	if (WARN_ON_ONCE(size > arena->size - arena->used))
		return NULL;
	arena->used += size;
	return arena->memory + arena->used - size;
}

void ncr_arena_give_back(struct ncr_arena *arena, void *piece)
{
	arena->used = (u8 *)piece - arena->memory;
}
