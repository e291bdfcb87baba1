/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory for one call of mldsa-native or mlkem-native, which cannot sleep to get it. */
#ifndef _NCR_ARENA_H
#define _NCR_ARENA_H

#include <linux/types.h>

struct ncr_arena;

/* Allocates one, and begins a section unless it returns NULL. */
struct ncr_arena *ncr_arena_enter(size_t size);
/* Ends the section, and wipes and frees the arena. */
void ncr_arena_leave(struct ncr_arena *arena);

/* The piece that was taken last is given back first. */
void *ncr_arena_take(struct ncr_arena *arena, size_t size);
void ncr_arena_give_back(struct ncr_arena *arena, void *piece);

#endif /* _NCR_ARENA_H */
