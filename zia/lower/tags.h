/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A file's tree of tags. Nodes are read as they are needed, and checked against their parents.
 * Those that change stay in memory until they are saved. All of this needs the key held, and gives
 * -EBADMSG for a node that is not authentic.
 */
#ifndef _ZIA_TAGS_H
#define _ZIA_TAGS_H

#include <linux/bvec.h>
#include <linux/fs.h>

#include "base/tags.h"

void zia_tags_init(struct zia_tags *tags);
/* Back to that state, once nobody holds the key. */
void zia_tags_forget(struct zia_tags *tags);
/* Drops the nodes that can be read again. It needs no key, and never waits. */
void zia_tags_shrink(struct zia_tags *tags);

/* How many of a block's first @size bytes are ciphertext, in whole units. The rest is a hole. */
unsigned int zia_block_extent(struct page *block, unsigned int size);
/* Copies @count blocks in a row, whose extents are the lengths in @to, and tags the copies. */
void zia_tag_copies(const struct zia_tags *tags, pgoff_t first, struct page *const *from,
		    const struct bio_vec *to, unsigned int count, struct zia_tag *found);
struct zia_tag zia_tag_block(const struct zia_tags *tags, pgoff_t index, struct page *block,
			     unsigned int size);
bool zia_tag_equal(const struct zia_tag *a, const struct zia_tag *b);

/* How many of the header's slots a file of @size bytes uses. */
unsigned int zia_root_slots(loff_t size);
void zia_tags_set_root(struct zia_tags *tags, const struct zia_tag *slots, unsigned int count);
void zia_tags_get_root(struct zia_tags *tags, struct zia_tag *slots, unsigned int count);

/* Of @count blocks of one run. */
int zia_tags_get(struct zia_tags *tags, struct file *lower, pgoff_t first, unsigned int count,
		 struct zia_tag *expected);
/* The first block from @index on that is no hole, or @end. */
long zia_tags_next(struct zia_tags *tags, struct file *lower, pgoff_t index, pgoff_t end);

/* The rest need lower_lock, and a mark that covers the blocks. */

/* Readies the tags of the run of blocks that holds @index. With @reserve, new nodes get room. */
int zia_tags_prepare(struct zia_tags *tags, struct file *lower, pgoff_t index, bool reserve);
void zia_tags_set(struct zia_tags *tags, pgoff_t index, struct zia_tag tag);

/* Readies a range to be cleared. If @torn, the nodes at its edges are taken as they are. */
int zia_tags_prepare_range(struct zia_tags *tags, struct file *lower, pgoff_t first, pgoff_t end,
			   bool torn);
void zia_tags_clear(struct zia_tags *tags, pgoff_t first, pgoff_t end);

/* Writes the dirty nodes to the lower cache, which brings the root up to date. */
int zia_tags_save(struct zia_tags *tags, struct file *lower);

#endif /* _ZIA_TAGS_H */
