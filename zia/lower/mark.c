// SPDX-License-Identifier: GPL-2.0-only

#include <linux/backing-dev.h>
#include <linux/blk_types.h>
#include <linux/file.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "base/log.h"
#include "blocks.h"
#include "layout.h"
#include "lower.h"
#include "mark.h"
#include "tagkey.h"
#include "tags.h"

/* A mark that must grow takes this many blocks more, or three times as many as it has. */
#define LEAST_MARGIN	32UL

struct state {
	struct zia_tag tag;	/* of the fields that follow, and of the root if there is no mark */
	__le64 size;
	__le64 first, end;
	__le64 reserved;
	struct zia_tag root[];
};

#define SECTOR_ROOM	(SECTOR_SIZE - ZIA_STATE_OFFSET % SECTOR_SIZE)

static_assert(sizeof(struct state) <= SECTOR_ROOM);
static_assert(ZIA_STATE_OFFSET + struct_size_t(struct state, root, ZIA_ROOT_SLOTS) ==
	      ZIA_HEADER_SIZE);

static struct zia_tag tag_state(const struct zia_tags *tags, const struct state *state)
{
	unsigned int slots = state->end ? 0 : zia_root_slots(le64_to_cpu(state->size));
	struct zia_tag tag;
	struct bio_vec vec;

	bvec_set_virt(&vec, (u8 *)state + sizeof(tag),
		      struct_size(state, root, slots) - sizeof(tag));
	ncr_tag(tags->key, &vec, NULL, 1, 0, ZIA_STATE_HEIGHT, tag.bytes);
	return tag;
}

static void fill_state(const struct zia_tags *tags, struct state *state, loff_t size,
		       struct zia_mark mark)
{
	state->size = cpu_to_le64(size);
	state->first = cpu_to_le64(mark.first);
	state->end = cpu_to_le64(mark.end);
	state->reserved = 0;
	state->tag = tag_state(tags, state);
}

/* With the first @slots of the root. */
static int write_state(struct zia_tags *tags, struct file *lower, loff_t size,
		       struct zia_mark mark, unsigned int slots)
{
	size_t len = struct_size_t(struct state, root, slots);
	struct state *state __free(kfree) = kmalloc(len, GFP_NOFS | __GFP_NOFAIL);
	loff_t pos = ZIA_STATE_OFFSET;
	struct bio_vec vec;

	zia_tags_get_root(tags, state->root, slots);
	fill_state(tags, state, size, mark);
	bvec_set_virt(&vec, state, len);
	return zia_lower_write(lower, &vec, 1, &pos);
}

static void adopt_mark(struct zia_tags *tags, struct zia_mark mark, errseq_t errors)
{
	if (!zia_is_marked(tags))
		tags->errors = errors;
	tags->mark = mark;
	tags->unsaved = true;
}

void zia_mark_create(struct zia_tags *tags, struct file *lower, void *header)
{
	if (!tags->enabled)
		return;
	tags->size = 0;
	adopt_mark(tags, (struct zia_mark){ 0, ZIA_NO_END },
		   filemap_sample_wb_err(lower->f_mapping));
	fill_state(tags, header + ZIA_STATE_OFFSET, 0, tags->mark);
}

/* Each growth waits for the disk, so there must be few. */
static struct zia_mark widen_mark(struct zia_mark old, pgoff_t first, pgoff_t end, loff_t size)
{
	pgoff_t whole = size / ZIA_BLOCK_SIZE;
	pgoff_t margin = max(3 * (clamp(whole, old.first, old.end) - old.first), LEAST_MARGIN);

	if (old.end) {
		first = first < old.first ? first - min(first, margin) : old.first;
		end = end > old.end ? size_add(end, margin) : old.end;
	}
	return end > whole ? (struct zia_mark){ min(first, whole), ZIA_NO_END } :
			     (struct zia_mark){ first, end };
}

int zia_mark(struct inode *inode, struct file *lower, pgoff_t first, pgoff_t end)
{
	struct zia_tags *tags = zia_tags(inode);
	struct zia_mark mark = tags->mark;
	errseq_t errors;
	int err;

	lockdep_assert_held(&zia_inode(inode)->cache.lower_lock);
	if (!tags->enabled)
		return 0;
	if (unlikely(tags->sound_end != ZIA_NO_END))
		return zia_eio(file_inode(lower), ZIA_BAD_LENGTH);
	if (!tags->kept)
		zia_tag_key_keep(inode);
	tags->unsaved = true;
	if (likely(first >= mark.first && end <= mark.end))
		return 0;

	mark = widen_mark(mark, first, end, i_size_read(inode));
	errors = filemap_sample_wb_err(lower->f_mapping);
	err = write_state(tags, lower, tags->size, mark, 0) ?:
	      zia_lower_sync(inode, ZIA_HEADER_SIZE - 1);
	if (!err)
		adopt_mark(tags, mark, errors);
	return err;
}

/* A sector is written whole or not at all, so a root that shares the state's can go with it. */
int zia_mark_save(struct zia_tags *tags, struct file *lower, loff_t size)
{
	unsigned int slots = zia_root_slots(size);
	int err = zia_tags_save(tags, lower);

	if (err || struct_size_t(struct state, root, slots) <= SECTOR_ROOM)
		return err;
	return write_state(tags, lower, tags->size, tags->mark, slots);
}

int zia_mark_clear(struct zia_tags *tags, struct file *lower, loff_t size)
{
	int err = filemap_check_wb_err(lower->f_mapping, tags->errors);

	/* The disk lacks something, so only what it has can be tagged, at the next load. */
	if (err)
		tags->unsealable = true;
	err = err ?: write_state(tags, lower, size, (struct zia_mark){}, zia_root_slots(size));
	if (err)
		return err;
	tags->mark = (struct zia_mark){};
	tags->size = size;
	return 0;
}

/* The file gets the larger of its two sizes, so that a reader meets the error before the end. */
static void check_length(struct inode *inode, struct file *lower)
{
	const struct zia_set *set = zia_inode_set(inode);
	loff_t length = i_size_read(file_inode(lower)), found = zia_contents_size(set, length);
	struct zia_tags *tags = zia_tags(inode);
	bool may_change = tags->mark.end == ZIA_NO_END;
	loff_t least = may_change ? tags->mark.first * ZIA_BLOCK_SIZE : tags->size;
	loff_t size = clamp(found, least, inode->i_sb->s_maxbytes);

	if (may_change ? found != size : length != zia_lower_length(set, least)) {
		tags->sound_end = max(min3(found, least, size - 1), 0) / ZIA_BLOCK_SIZE;
		tags->unsealable = true;
		zia_log(file_inode(lower), ZIA_BAD_LENGTH);
	}
	WRITE_ONCE(zia_inode(inode)->cache.end, size);
	i_size_write(inode, size);
}

/* A crash can leave newer bytes past the size, which a hole after it would bring to light. */
static void scrub_tail(struct inode *inode, struct file *lower)
{
	loff_t size = i_size_read(inode), length = zia_lower_length(zia_inode_set(inode), size);
	loff_t pos = length - size % ZIA_UNIT_SIZE;
	struct bio_vec filler;

	bvec_set_page(&filler, ZERO_PAGE(0), size % ZIA_UNIT_SIZE, 0);
	if (zia_lower_truncate(lower, length) ?: zia_lower_write(lower, &filler, 1, &pos))
		zia_tags(inode)->unsealable = true;
}

static int retag_marked(struct inode *inode, struct file *lower)
{
	struct zia_tags *tags = zia_tags(inode);

	return zia_blocks_retag(tags, zia_inode_set(inode), lower, tags->mark.first, tags->mark.end,
				true);
}

static int mend_marked(struct inode *inode, struct file *lower)
{
	int err = retag_marked(inode, lower);

	if (err)
		return err;
	if (zia_tags(inode)->mark.end == ZIA_NO_END)
		scrub_tail(inode, lower);
	zia_tag_key_keep(inode);
	return 0;
}

/* A file that cannot be written, as on a read-only or full disk, gets its tags in memory alone. */
static int recover_marked(struct inode *inode, struct file *lower)
{
	struct zia_tags *tags = zia_tags(inode);
	u64 start = tags->mark.first * ZIA_BLOCK_SIZE;
	u64 end = tags->mark.end == ZIA_NO_END ? i_size_read(inode) :
						 tags->mark.end * ZIA_BLOCK_SIZE;

	zia_log(file_inode(lower),
		"it was not sealed; %llu bytes from %llu on are taken as they are",
		end - start, start);
	/* After a failed write, the cache has pages that the disk has not. */
	if (mapping_can_writeback(lower->f_mapping))
		invalidate_mapping_pages(lower->f_mapping, 0, ULONG_MAX);
	if (!tags->unsealable && !sb_rdonly(inode->i_sb) && !zia_inode(inode)->cache.redo &&
	    !zia_lower_change_unseen(inode, mend_marked))
		return 0;
	tags->unsealable = true;
	return fatal_signal_pending(current) ? -EINTR : retag_marked(inode, lower);
}

/* Any member of the set can make a state that is authentic. */
static bool is_plausible(const struct state *state, loff_t largest)
{
	u64 size = le64_to_cpu(state->size), whole = size / ZIA_BLOCK_SIZE;
	u64 first = le64_to_cpu(state->first), end = le64_to_cpu(state->end);

	if (size > largest || state->reserved || first > whole)
		return false;
	return end == ZIA_NO_END || (end ? first < end && end <= whole : !first);
}

static bool is_authentic(const struct zia_tags *tags, const struct state *state)
{
	struct zia_tag tag = tag_state(tags, state);

	return zia_tag_equal(&tag, &state->tag);
}

int zia_mark_load(struct inode *inode, struct file *lower, const void *header)
{
	const struct state *state = header + ZIA_STATE_OFFSET;
	struct zia_mark mark = { le64_to_cpu(state->first), le64_to_cpu(state->end) };
	struct zia_tags *tags = zia_tags(inode);

	if (!tags->enabled)
		return 0;
	if (!is_plausible(state, inode->i_sb->s_maxbytes) || !is_authentic(tags, state))
		return zia_eio(file_inode(lower), "the tags in its header are damaged");
	tags->size = le64_to_cpu(state->size);
	zia_tags_set_root(tags, state->root, zia_root_slots(tags->size));
	adopt_mark(tags, mark, filemap_sample_wb_err(lower->f_mapping));
	check_length(inode, lower);
	return zia_is_marked(tags) ? recover_marked(inode, lower) : 0;
}
