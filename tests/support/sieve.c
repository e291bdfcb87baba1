// SPDX-License-Identifier: GPL-2.0-or-later
/* The inner loop of residue.py, which Python would take a hundred times longer over. */
#include <stddef.h>
#include <stdint.h>

size_t sieve(const uint64_t *words, size_t from, size_t count, const uint64_t *table, size_t size);

/*
 * Returns the index of the first word, starting at @from, that is in @table; or @count. The table's
 * @size is a power of two. A word is in the first free slot from its low bits on, and 0 is free.
 */
size_t sieve(const uint64_t *words, size_t from, size_t count, const uint64_t *table, size_t size)
{
	for (size_t i = from; i < count; i++) {
		uint64_t word = words[i];

		for (size_t slot = word; word && table[slot & (size - 1)]; slot++) {
			if (table[slot & (size - 1)] == word)
				return i;
		}
	}
	return count;
}
