// SPDX-License-Identifier: GPL-2.0-only

#include "tagkey.h"
#include "tags.h"

int zia_tag_key_hold(struct zia_tags *tags)
{
	bool loaded;

	if (!tags->enabled)
		return 0;
	spin_lock(&tags->key_lock);
	loaded = tags->key;
	tags->key_users += loaded;
	spin_unlock(&tags->key_lock);
	return loaded ? 0 : -EAGAIN;
}

int zia_tag_key_load(struct zia_tags *tags, const struct zia_set *set,
		     const struct ncr_dirkey *dirkey, const u8 *nonce)
{
	struct ncr_tag_key *key;

	tags->enabled = zia_has_tags(set);
	if (!zia_tag_key_hold(tags))
		return 0;
	key = ncr_dirkey_tag_key(set->ncr, dirkey, nonce);
	if (IS_ERR(key))
		return PTR_ERR(key);
	spin_lock(&tags->key_lock);
	tags->key = key;
	tags->key_users = 1;
	spin_unlock(&tags->key_lock);
	return 0;
}

void zia_tag_key_release(struct zia_tags *tags)
{
	struct ncr_tag_key *unused = NULL;

	if (!tags->enabled)
		return;
	spin_lock(&tags->key_lock);
	if (!--tags->key_users)
		swap(unused, tags->key);
	spin_unlock(&tags->key_lock);
	if (!unused)
		return;
	ncr_tag_key_free(unused);
	zia_tags_shrink(tags);
}

void zia_tag_key_keep(struct inode *inode)
{
	struct zia_tags *tags = zia_tags(inode);
	bool was_kept;

	if (!tags->enabled)
		return;
	spin_lock(&tags->key_lock);
	was_kept = tags->kept;
	WRITE_ONCE(tags->kept, true);
	tags->key_users += !was_kept;
	spin_unlock(&tags->key_lock);
	/* The flusher's visit starts the seal. */
	if (!was_kept)
		mark_inode_dirty(inode);
}

bool zia_tag_key_give_up(struct inode *inode)
{
	struct zia_tags *tags = zia_tags(inode);
	bool was_kept, staged;

	spin_lock(&tags->key_lock);
	was_kept = tags->kept;
	staged = zia_has_staged(inode);
	WRITE_ONCE(tags->kept, was_kept && staged);
	spin_unlock(&tags->key_lock);
	if (was_kept && !staged)
		zia_tag_key_release(tags);
	return !staged;
}
