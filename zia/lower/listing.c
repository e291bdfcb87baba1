// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "base/compat.h"
#include "base/mount.h"
#include "hidden.h"
#include "listing.h"

/* Most directories are small, and memory is zeroed as it is allocated. */
#define FIRST_BATCH	SZ_512
#define LARGEST_BATCH	SZ_8K

/* An empty batch is taken for the end, so any entry must fit. */
static_assert(sizeof(struct zia_listed) + NAME_MAX < FIRST_BATCH);

static size_t record_size(size_t len)
{
	return ALIGN(offsetof(struct zia_listed, name) + len + 1, __alignof__(struct zia_listed));
}

static bool collect_entry(struct dir_context *context, const char *name, int len, loff_t pos,
			  u64 ino, unsigned int type)
{
	struct zia_listing *listing = container_of(context, struct zia_listing, context);
	struct zia_listed *entry = listing->batch + listing->used;

	if (len > NAME_MAX)
		return true;
	if (record_size(len) > listing->size - listing->used) {
		listing->overflowed = true;
		return false;
	}
	entry->pos = pos;
	entry->ino = ino;
	entry->type = type;
	entry->len = len;
	memcpy(entry->name, name, len);
	entry->name[len] = '\0';
	listing->used += record_size(len);
	return true;
}

int zia_listing_open(struct zia_listing *listing, struct super_block *sb, struct dentry *lower)
{
	struct file *file = zia_tree_open(sb, lower, O_RDONLY | O_DIRECTORY);

	if (IS_ERR(file))
		return PTR_ERR(file);
	*listing = (struct zia_listing){ .context.actor = collect_entry, .sb = sb, .file = file };
	return 0;
}

void zia_listing_close(struct zia_listing *listing)
{
	__fput_sync(listing->file);
	kfree(listing->batch);
}

static int refill_batch(struct zia_listing *listing)
{
	int err;

	listing->used = 0;
	listing->cursor = 0;
	if (!listing->batch || (listing->overflowed && listing->size < LARGEST_BATCH)) {
		listing->size = listing->batch ? listing->size * 2 : FIRST_BATCH;
		kfree(listing->batch);
		listing->batch = kmalloc(listing->size, GFP_KERNEL_ACCOUNT);
		if (!listing->batch)
			return -ENOMEM;
	}
	listing->overflowed = false;

	CLASS(zia_mounter, saved)(listing->sb);
	err = iterate_dir(listing->file, &listing->context);
	if (listing->used)
		return 0;
	listing->ended = !err;
	return err;
}

/* The next entry, NULL at the end, or an error. */
const struct zia_listed *zia_listing_peek(struct zia_listing *listing)
{
	if (listing->cursor == listing->used && !listing->ended) {
		int err = fatal_signal_pending(current) ? -EINTR : refill_batch(listing);

		if (err)
			return ERR_PTR(err);
		cond_resched();
	}
	return listing->ended ? NULL : listing->batch + listing->cursor;
}

void zia_listing_advance(struct zia_listing *listing)
{
	const struct zia_listed *entry = listing->batch + listing->cursor;

	listing->cursor += record_size(entry->len);
}

loff_t zia_listing_tell(const struct zia_listing *listing)
{
	const struct zia_listed *entry = listing->batch + listing->cursor;

	return listing->cursor < listing->used ? entry->pos : listing->file->f_pos;
}

loff_t zia_listing_seek(struct zia_listing *listing, loff_t offset, int whence)
{
	offset = vfs_llseek(listing->file, offset, whence);
	if (offset >= 0) {
		listing->cursor = listing->used;
		listing->ended = false;
	}
	return offset;
}

/* Visits all but "." and "..", until a visit returns something other than zero. */
int zia_listing_each(struct super_block *sb, struct dentry *lower, zia_visit_fn *visit, void *data)
{
	const struct zia_listed *entry;
	struct zia_listing listing;
	int err;

	err = zia_listing_open(&listing, sb, lower);
	if (err)
		return err;
	while (!err && (entry = zia_listing_peek(&listing))) {
		err = PTR_ERR_OR_ZERO(entry);
		if (err)
			break;
		if (!name_is_dot_dotdot(entry->name, entry->len))
			err = visit(entry, data);
		zia_listing_advance(&listing);
	}
	zia_listing_close(&listing);
	return err;
}
