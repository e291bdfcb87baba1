/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_BASE_TAGS_H
#define _ZIA_BASE_TAGS_H

#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/xarray.h>
#include <ncr/directory.h>

/* As the end of a range of blocks: all that follow, whatever the size. */
#define ZIA_NO_END	ULONG_MAX

/* All zeros for a hole. */
struct zia_tag {
	u8 bytes[NCR_TAG_SIZE];
};

/* The blocks that may be changing. If @end is ZIA_NO_END, so may the size. If it is 0, none. */
struct zia_mark {
	pgoff_t first, end;
};

/* What authenticates one file's ciphertext. Changing it takes the inode's lower_lock. */
struct zia_tags {
	bool enabled;			/* the header is loaded, and is of version 2 */
	bool unsaved;			/* something has changed since zia_mark_save() */
	bool unsealable;		/* a tag may be wrong, so the mark must stay */

	bool kept;			/* a seal is due, and is one of @key_users */
	spinlock_t key_lock;		/* for @kept and the next two */
	unsigned int key_users;
	struct ncr_tag_key *key;

	struct mutex lock;		/* for the next five; never held for a write below */
	struct zia_tag *root;		/* the header's slots; from @root_count on, holes */
	unsigned int root_count;
	unsigned int clean_count, dirty_count;
	struct xarray nodes;		/* verified pages of tags; a dirty one's parent is dirty */

	struct zia_tag *leaf;		/* the dirty node that was last prepared, or NULL */
	pgoff_t leaf_first;
	errseq_t errors;		/* of the lower file, when it was marked */
	struct zia_mark mark;		/* as it is on the disk */
	loff_t size;			/* when it was last sealed */
	pgoff_t sound_end;		/* if the lower length is wrong, the first lost block */
};

#endif /* _ZIA_BASE_TAGS_H */
