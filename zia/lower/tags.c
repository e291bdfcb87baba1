// SPDX-License-Identifier: GPL-2.0-only

#include <crypto/utils.h>
#include <linux/highmem.h>
#include <linux/slab.h>

#include "layout.h"
#include "lower.h"
#include "tags.h"

#define NODE_SLOTS	BIT(ZIA_NODE_SHIFT)
#define DIRTY		XA_MARK_0
#define HEIGHTS		(ZIA_MAX_HEIGHT + 1)

/* Of each kind, clean and dirty. That is enough for 1 GiB of blocks. */
#define MAX_NODES	1024

/* Writeback and securing cannot cope with a want of memory. */
#define GFP_TAGS	(GFP_NOFS | __GFP_NOFAIL)

static_assert(NODE_SLOTS * sizeof(struct zia_tag) == ZIA_BLOCK_SIZE);

enum intent {
	TO_READ,	/* a node that is a hole stays one */
	TO_CLEAR,	/* likewise, but any other becomes dirty */
	TO_WRITE,	/* a hole becomes a dirty node of zeros */
	TO_MEND,	/* it becomes dirty with what the disk has, unchecked */
};

struct walk {
	struct zia_tags *tags;
	struct file *lower;
	enum intent intent;
};

static const struct zia_tag hole;

void zia_tags_init(struct zia_tags *tags)
{
	*tags = (struct zia_tags){ .sound_end = ZIA_NO_END };
	spin_lock_init(&tags->key_lock);
	mutex_init(&tags->lock);
	xa_init(&tags->nodes);
}

unsigned int zia_block_extent(struct page *block, unsigned int size)
{
	unsigned int words = round_up(size, ZIA_UNIT_SIZE) / sizeof(u64);
	const u64 *data = page_address(block);

	while (words && !(data[words - 1] | data[words - 2]))
		words -= 2;
	return words * sizeof(u64);
}

void zia_tag_copies(const struct zia_tags *tags, pgoff_t first, struct page *const *from,
		    const struct bio_vec *to, unsigned int count, struct zia_tag *found)
{
	ncr_tag(tags->key, to, from, count, first, 0, (u8 *)found);
	for (unsigned int i = 0; i < count; i++) {
		if (!to[i].bv_len)
			found[i] = hole;
	}
}

static struct zia_tag tag_subtree(const struct zia_tags *tags, struct zia_subtree subtree,
				  struct page *page, unsigned int size)
{
	struct zia_tag tag = hole;
	struct bio_vec vec;

	bvec_set_page(&vec, page, zia_block_extent(page, size), 0);
	if (vec.bv_len)
		ncr_tag(tags->key, &vec, NULL, 1, subtree.first, subtree.height, tag.bytes);
	return tag;
}

struct zia_tag zia_tag_block(const struct zia_tags *tags, pgoff_t index, struct page *block,
			     unsigned int size)
{
	return tag_subtree(tags, (struct zia_subtree){ index }, block, size);
}

bool zia_tag_equal(const struct zia_tag *a, const struct zia_tag *b)
{
	return !crypto_memneq(a, b, sizeof(*a));
}

static unsigned int root_slot_of(struct zia_subtree tree)
{
	return tree.height ? ZIA_DIRECT_BLOCKS + tree.height - 1 : tree.first;
}

unsigned int zia_root_slots(loff_t size)
{
	return size ? root_slot_of(zia_tree_of((size - 1) / ZIA_BLOCK_SIZE)) + 1 : 0;
}

static void grow_root(struct zia_tags *tags, unsigned int count)
{
	if (count <= tags->root_count)
		return;
	count = min(roundup_pow_of_two(count), ZIA_ROOT_SLOTS);
	tags->root = krealloc_array(tags->root, count, sizeof(hole), GFP_TAGS);
	while (tags->root_count < count)
		tags->root[tags->root_count++] = hole;
}

void zia_tags_set_root(struct zia_tags *tags, const struct zia_tag *slots, unsigned int count)
{
	guard(mutex)(&tags->lock);
	grow_root(tags, count);
	for (unsigned int i = 0; i < count; i++)
		tags->root[i] = slots[i];
}

static void copy_root(struct zia_tags *tags, unsigned int first, unsigned int count,
		      struct zia_tag *slots)
{
	guard(mutex)(&tags->lock);
	for (unsigned int i = first; i < first + count; i++)
		*slots++ = i < tags->root_count ? tags->root[i] : hole;
}

void zia_tags_get_root(struct zia_tags *tags, struct zia_tag *slots, unsigned int count)
{
	copy_root(tags, 0, count, slots);
}

static unsigned long key_of(struct zia_subtree subtree)
{
	return subtree.first * HEIGHTS + subtree.height;
}

static struct zia_subtree subtree_with(unsigned long key)
{
	return (struct zia_subtree){ key / HEIGHTS, key % HEIGHTS };
}

static bool is_dirty(struct zia_tags *tags, unsigned long key)
{
	return xa_get_mark(&tags->nodes, key, DIRTY);
}

static void drop_node(struct zia_tags *tags, unsigned long key)
{
	--*(is_dirty(tags, key) ? &tags->dirty_count : &tags->clean_count);
	put_page(xa_erase(&tags->nodes, key));
}

static void drop_clean_nodes(struct zia_tags *tags)
{
	unsigned long key;
	struct page *node;

	xa_for_each(&tags->nodes, key, node) {
		if (!is_dirty(tags, key))
			drop_node(tags, key);
	}
}

void zia_tags_shrink(struct zia_tags *tags)
{
	if (!mutex_trylock(&tags->lock))
		return;
	drop_clean_nodes(tags);
	mutex_unlock(&tags->lock);
}

static int read_node(const struct walk *walk, struct zia_subtree subtree,
		     const struct zia_tag *expected, struct page *node)
{
	struct zia_tag found;
	int err;

	if (walk->intent != TO_MEND && zia_tag_equal(expected, &hole))
		return 0;
	err = zia_lower_copy_page(walk->lower, zia_node_offset(subtree), 1, node);
	if (err || walk->intent == TO_MEND)
		return err;
	found = tag_subtree(walk->tags, subtree, node, ZIA_BLOCK_SIZE);
	return zia_tag_equal(&found, expected) ? 0 : -EBADMSG;
}

static struct page *load_node(const struct walk *walk, struct zia_subtree subtree,
			      const struct zia_tag *expected)
{
	struct zia_tags *tags = walk->tags;
	struct page *node;
	int err;

	if (walk->intent < TO_WRITE && zia_tag_equal(expected, &hole))
		return NULL;
	node = alloc_page(GFP_TAGS | __GFP_ZERO | __GFP_ACCOUNT);
	err = read_node(walk, subtree, expected, node);
	if (err) {
		put_page(node);
		return ERR_PTR(err);
	}
	xa_store(&tags->nodes, key_of(subtree), node, GFP_TAGS);
	tags->clean_count++;
	return node;
}

static struct page *get_node(const struct walk *walk, struct zia_subtree subtree);

/* Where the tag of @subtree is, until the lock is dropped. NULL if that lies in a hole. */
static struct zia_tag *find_slot(const struct walk *walk, struct zia_subtree subtree)
{
	struct zia_subtree tree = zia_tree_of(subtree.first), parent;
	struct zia_tags *tags = walk->tags;
	struct zia_tag *slots;
	struct page *node;

	lockdep_assert_held(&tags->lock);
	if (subtree.height == tree.height) {
		unsigned int slot = root_slot_of(tree);

		if (walk->intent >= TO_WRITE)
			grow_root(tags, slot + 1);
		return slot < tags->root_count ? &tags->root[slot] : NULL;
	}
	parent = zia_subtree_of(subtree.first, subtree.height + 1);
	node = get_node(walk, parent);
	if (IS_ERR_OR_NULL(node))
		return ERR_CAST(node);
	slots = page_address(node);
	return &slots[(subtree.first - parent.first) / zia_span(subtree.height)];
}

/* NULL if it is a hole. The recursion is as deep as the tree. */
static struct page *get_node(const struct walk *walk, struct zia_subtree subtree)
{
	struct zia_tags *tags = walk->tags;
	unsigned long key = key_of(subtree);
	struct page *node = xa_load(&tags->nodes, key);
	const struct zia_tag *slot;

	if (node && (walk->intent == TO_READ || is_dirty(tags, key)))
		return node;
	slot = find_slot(walk, subtree);
	if (IS_ERR_OR_NULL(slot))
		return ERR_CAST(slot);
	node = node ?: load_node(walk, subtree, slot);
	if (!IS_ERR_OR_NULL(node) && walk->intent != TO_READ) {
		xa_set_mark(&tags->nodes, key, DIRTY);
		tags->clean_count--;
		tags->dirty_count++;
	}
	return node;
}

static void limit_clean_nodes(struct zia_tags *tags)
{
	if (unlikely(tags->clean_count >= MAX_NODES))
		drop_clean_nodes(tags);
}

int zia_tags_get(struct zia_tags *tags, struct file *lower, pgoff_t first, unsigned int count,
		 struct zia_tag *expected)
{
	const struct zia_tag *slots;

	if (first < ZIA_DIRECT_BLOCKS) {
		copy_root(tags, first, count, expected);
		return 0;
	}
	guard(mutex)(&tags->lock);
	limit_clean_nodes(tags);
	slots = find_slot(&(struct walk){ tags, lower, TO_READ }, (struct zia_subtree){ first });
	for (unsigned int i = 0; i < count; i++)
		expected[i] = IS_ERR_OR_NULL(slots) ? hole : slots[i];
	return PTR_ERR_OR_ZERO(slots);
}

/* The height of the largest subtree over block @index whose node is a hole; 0 if there is none. */
static int hole_height(struct zia_tags *tags, struct file *lower, pgoff_t index)
{
	const struct walk walk = { tags, lower, TO_READ };

	guard(mutex)(&tags->lock);
	limit_clean_nodes(tags);
	for (int height = zia_tree_of(index).height; height; height--) {
		struct page *node = get_node(&walk, zia_subtree_of(index, height));

		if (IS_ERR_OR_NULL(node))
			return PTR_ERR(node) ?: height;
	}
	return 0;
}

long zia_tags_next(struct zia_tags *tags, struct file *lower, pgoff_t index, pgoff_t end)
{
	while (index < end) {
		struct zia_tag tag;
		int height, err = zia_tags_get(tags, lower, index, 1, &tag);

		if (err)
			return err;
		if (!zia_tag_equal(&tag, &hole))
			return index;
		height = hole_height(tags, lower, index);
		if (height < 0)
			return height;
		index = zia_subtree_end(zia_subtree_of(index, height));
		cond_resched();
	}
	return end;
}

static int write_node(struct file *lower, struct zia_subtree subtree, struct page *node)
{
	loff_t pos = zia_node_offset(subtree);
	struct bio_vec vec;

	bvec_set_page(&vec, node, ZIA_BLOCK_SIZE, 0);
	return zia_lower_write(lower, &vec, 1, &pos);
}

/* So the writer meets a full disk, and the lower file is allocated in order. */
static int reserve_nodes(struct zia_tags *tags, struct file *lower, pgoff_t index)
{
	int height = hole_height(tags, lower, index), err = min(height, 0);

	for (; !err && height; height--)
		err = write_node(lower, zia_subtree_of(index, height), ZERO_PAGE(0));
	return err;
}

static bool is_in_leaf(const struct zia_tags *tags, pgoff_t index)
{
	return tags->leaf && index - tags->leaf_first < NODE_SLOTS;
}

int zia_tags_prepare(struct zia_tags *tags, struct file *lower, pgoff_t index, bool reserve)
{
	const struct walk walk = { tags, lower, TO_WRITE };
	struct zia_subtree leaf;
	struct page *node;
	int err = 0;

	if (index < ZIA_DIRECT_BLOCKS || is_in_leaf(tags, index))
		return 0;
	if (tags->dirty_count >= MAX_NODES && lower->f_mode & FMODE_WRITE)
		err = zia_tags_save(tags, lower);
	err = err ?: reserve ? reserve_nodes(tags, lower, index) : 0;
	if (err)
		return err;

	guard(mutex)(&tags->lock);
	limit_clean_nodes(tags);
	leaf = zia_subtree_of(index, 1);
	node = get_node(&walk, leaf);
	if (IS_ERR(node))
		return PTR_ERR(node);
	tags->leaf = page_address(node);
	tags->leaf_first = leaf.first;
	return 0;
}

/* All above it is dirty, so nothing is read. */
static void set_slot(struct zia_tags *tags, struct zia_subtree subtree, struct zia_tag tag)
{
	*find_slot(&(struct walk){ tags, NULL, TO_WRITE }, subtree) = tag;
}

void zia_tags_set(struct zia_tags *tags, pgoff_t index, struct zia_tag tag)
{
	guard(mutex)(&tags->lock);
	if (index < ZIA_DIRECT_BLOCKS)
		set_slot(tags, (struct zia_subtree){ index }, tag);
	else if (!WARN_ON_ONCE(!is_in_leaf(tags, index)))
		tags->leaf[index - tags->leaf_first] = tag;
}

static int prepare_edge(const struct walk *walk, pgoff_t edge)
{
	struct zia_subtree across = zia_subtree_across(edge);

	return edge != ZIA_NO_END && across.height ? PTR_ERR_OR_ZERO(get_node(walk, across)) : 0;
}

int zia_tags_prepare_range(struct zia_tags *tags, struct file *lower, pgoff_t first, pgoff_t end,
			   bool torn)
{
	const struct walk walk = { tags, lower, torn ? TO_MEND : TO_CLEAR };

	guard(mutex)(&tags->lock);
	return prepare_edge(&walk, first) ?: prepare_edge(&walk, end);
}

static bool lies_within(struct zia_subtree subtree, pgoff_t first, pgoff_t end)
{
	return subtree.first >= first && zia_subtree_end(subtree) <= end;
}

static void clear_children(struct zia_subtree parent, struct zia_tag *slots, pgoff_t first,
			   pgoff_t end)
{
	struct zia_subtree child = { parent.first, parent.height - 1 };

	for (unsigned int i = 0; i < NODE_SLOTS; i++, child.first = zia_subtree_end(child)) {
		if (lies_within(child, first, end))
			slots[i] = hole;
	}
}

void zia_tags_clear(struct zia_tags *tags, pgoff_t first, pgoff_t end)
{
	struct zia_subtree tree = {};
	unsigned long key;
	struct page *node;

	guard(mutex)(&tags->lock);
	tags->leaf = NULL;
	for (unsigned int i = 0; i < tags->root_count; i++) {
		if (lies_within(tree, first, end))
			tags->root[i] = hole;
		tree = zia_tree_of(zia_subtree_end(tree));
	}
	xa_for_each(&tags->nodes, key, node) {
		struct zia_subtree subtree = subtree_with(key);

		if (lies_within(subtree, first, end))
			drop_node(tags, key);
		else if (subtree.first < end && zia_subtree_end(subtree) > first)
			clear_children(subtree, page_address(node), first, end);
	}
}

void zia_tags_forget(struct zia_tags *tags)
{
	zia_tags_clear(tags, 0, ZIA_NO_END);
	kfree(tags->root);
	tags->root = NULL;
	tags->root_count = 0;
	tags->mark = (struct zia_mark){};
	tags->sound_end = ZIA_NO_END;
	tags->unsealable = false;
	tags->enabled = false;
}

/* Only the holder of lower_lock changes or drops a dirty node, so it needs no other lock. */
static int save_node(struct zia_tags *tags, struct file *lower, unsigned long key,
		     struct page *node)
{
	struct zia_subtree subtree = subtree_with(key);
	int err = write_node(lower, subtree, node);

	if (err)
		return err;
	guard(mutex)(&tags->lock);
	set_slot(tags, subtree, tag_subtree(tags, subtree, node, ZIA_BLOCK_SIZE));
	xa_clear_mark(&tags->nodes, key, DIRTY);
	tags->dirty_count--;
	tags->clean_count++;
	return 0;
}

int zia_tags_save(struct zia_tags *tags, struct file *lower)
{
	unsigned long key;
	struct page *node;

	tags->leaf = NULL;
	for (unsigned int height = 1; tags->dirty_count; height++) {
		xa_for_each_marked(&tags->nodes, key, node, DIRTY) {
			int err = key % HEIGHTS == height ? save_node(tags, lower, key, node) : 0;

			if (err)
				return err;
			cond_resched();
		}
	}
	return 0;
}
