/* SPDX-License-Identifier: GPL-2.0-only */
/* Where things are in a lower file. Its set has the format's version, which decides that. */
#ifndef _ZIA_LAYOUT_H
#define _ZIA_LAYOUT_H

#include "base/set.h"

/* The blocks from @first on that one tag stands for. A block is a subtree of height 0. */
struct zia_subtree {
	pgoff_t first;
	unsigned int height;
};

static inline pgoff_t zia_span(unsigned int height)
{
	return 1UL << ZIA_NODE_SHIFT * height;
}

static inline pgoff_t zia_subtree_end(struct zia_subtree subtree)
{
	return subtree.first + zia_span(subtree.height);
}

/* Block @index's largest subtree, whose tag is in the header; and the one of a given height. */
struct zia_subtree zia_tree_of(pgoff_t index);
struct zia_subtree zia_subtree_of(pgoff_t index, unsigned int height);
/* The smallest that holds both block @edge and the one before. Its height is 0 if none does. */
struct zia_subtree zia_subtree_across(pgoff_t edge);
loff_t zia_node_offset(struct zia_subtree subtree);

loff_t zia_block_offset(const struct zia_set *set, pgoff_t index);
/* The block that holds the byte at @pos, or else the next one. */
pgoff_t zia_block_at(const struct zia_set *set, loff_t pos);
/* Where the blocks from @first to @end start, with the nodes that are theirs alone. */
loff_t zia_range_offset(const struct zia_set *set, pgoff_t first, pgoff_t end);
/* The first block after @index that does not lie right behind the one before it. */
pgoff_t zia_run_end(const struct zia_set *set, pgoff_t index);

/* Each is the other's inverse, for a file that has a header. */
loff_t zia_lower_length(const struct zia_set *set, loff_t size);
loff_t zia_contents_size(const struct zia_set *set, loff_t length);

#endif /* _ZIA_LAYOUT_H */
