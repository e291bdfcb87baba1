// SPDX-License-Identifier: GPL-2.0-only

#include "base/tags.h"
#include "layout.h"

#define HEADER_PAGES	1

/* Its blocks and its nodes: 1 + 256 + 256^2 and so on. */
static pgoff_t pages_of(unsigned int height)
{
	return 0x0101010101010101 >> ZIA_NODE_SHIFT * (ZIA_MAX_HEIGHT - height);
}

struct zia_subtree zia_tree_of(pgoff_t index)
{
	struct zia_subtree tree = { ZIA_DIRECT_BLOCKS, 1 };

	if (index < ZIA_DIRECT_BLOCKS)
		return (struct zia_subtree){ index, 0 };
	while (tree.height < ZIA_MAX_HEIGHT && index >= zia_subtree_end(tree))
		tree.first += zia_span(tree.height++);
	return tree;
}

struct zia_subtree zia_subtree_of(pgoff_t index, unsigned int height)
{
	pgoff_t into = (index - zia_tree_of(index).first) % zia_span(height);

	return (struct zia_subtree){ index - into, height };
}

struct zia_subtree zia_subtree_across(pgoff_t edge)
{
	pgoff_t into = edge - zia_tree_of(edge).first;

	return zia_subtree_of(edge, into ? __ffs(into) / ZIA_NODE_SHIFT + 1 : 0);
}

/* Each node comes before all that is below it. */
static pgoff_t page_among_nodes(pgoff_t index)
{
	struct zia_subtree tree = zia_tree_of(index);
	pgoff_t page = HEADER_PAGES + index;

	for (unsigned int height = 1; height <= tree.height; height++) {
		page += (index - tree.first) / zia_span(height) + 1;
		if (height < tree.height)
			page += pages_of(height) - zia_span(height);
	}
	return page;
}

static pgoff_t block_among_nodes(pgoff_t page)
{
	struct zia_subtree at = { ZIA_DIRECT_BLOCKS, 1 };

	if (page <= ZIA_DIRECT_BLOCKS)
		return page;
	for (page -= ZIA_DIRECT_BLOCKS; page >= pages_of(at.height); at.height++) {
		page -= pages_of(at.height);
		at.first += zia_span(at.height);
	}
	while (page && at.height--) {
		page--;
		at.first += page / pages_of(at.height) * zia_span(at.height);
		page %= pages_of(at.height);
	}
	return at.first;
}

loff_t zia_node_offset(struct zia_subtree subtree)
{
	return (page_among_nodes(subtree.first) - subtree.height) * ZIA_BLOCK_SIZE;
}

loff_t zia_block_offset(const struct zia_set *set, pgoff_t index)
{
	return ZIA_BLOCK_SIZE *
	       (zia_has_tags(set) ? page_among_nodes(index) : HEADER_PAGES + index);
}

pgoff_t zia_block_at(const struct zia_set *set, loff_t pos)
{
	pgoff_t page = max(pos / ZIA_BLOCK_SIZE - HEADER_PAGES, 0);

	return zia_has_tags(set) ? block_among_nodes(page) : page;
}

loff_t zia_range_offset(const struct zia_set *set, pgoff_t first, pgoff_t end)
{
	struct zia_subtree whole = zia_tree_of(first);

	if (!zia_has_tags(set))
		return zia_block_offset(set, first);
	while (whole.height && (whole.first != first || zia_subtree_end(whole) > end))
		whole = zia_subtree_of(first, whole.height - 1);
	return zia_node_offset(whole);
}

pgoff_t zia_run_end(const struct zia_set *set, pgoff_t index)
{
	if (!zia_has_tags(set))
		return ZIA_NO_END;
	return index < ZIA_DIRECT_BLOCKS ? ZIA_DIRECT_BLOCKS :
					   zia_subtree_end(zia_subtree_of(index, 1));
}

loff_t zia_lower_length(const struct zia_set *set, loff_t size)
{
	pgoff_t last = (size - 1) / ZIA_BLOCK_SIZE;

	return zia_block_offset(set, last) + (size - last * ZIA_BLOCK_SIZE) +
	       (size % ZIA_UNIT_SIZE ? ZIA_UNIT_SIZE : 0);
}

loff_t zia_contents_size(const struct zia_set *set, loff_t length)
{
	pgoff_t index;

	if (length % ZIA_UNIT_SIZE)
		length -= ZIA_UNIT_SIZE;
	index = zia_block_at(set, length);
	return index * ZIA_BLOCK_SIZE + max(length - zia_block_offset(set, index), 0);
}
