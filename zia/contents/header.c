// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bvec.h>
#include <linux/mm.h>

#include "base/inode.h"
#include "base/log.h"
#include "cache/cipher.h"
#include "cache/range.h"
#include "cache/seal.h"
#include "cache/staged.h"
#include "header.h"
#include "lower/envelope.h"
#include "lower/lower.h"
#include "lower/mark.h"
#include "lower/tagkey.h"
#include "lower/tags.h"
#include "redo.h"

/* Pages: the header, and the first block with it. */
#define FIRST_READ	2

/* What follows the envelope. The module never reads it: it is for repairs. */
struct descriptor_copy {
	__le16 size;
	u8 bytes[];
} __packed;

static const struct zia_purpose purpose = { ZIA_LABEL_FILE, "header" };

static void remember_header(struct zia_inode_cache *cache, const struct ncr_dirkey *key,
			    const u8 *nonce)
{
	lockdep_assert_held(&cache->header_lock);
	guard(mutex)(&cache->load_lock);

	cache->dirkey = *key;
	memcpy(cache->nonce, nonce, sizeof(cache->nonce));
	/* Pairs with zia_header_ensure(). */
	smp_store_release(&cache->has_header, true);
}

void zia_header_forget(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	lockdep_assert_held(&cache->header_lock);
	scoped_guard(mutex, &cache->load_lock) {
		cache->has_header = false;
		zia_cipher_free(cache);
	}
	zia_seal_abandon(inode);
}

/* The caller holds the tag key. The cipher takes it over, and so lets a departure find it. */
static void hand_over_key(struct inode *inode)
{
	if (zia_tags(inode)->enabled && zia_cipher_load(inode))
		zia_seal_soon(inode);
	zia_tag_key_release(zia_tags(inode));
}

static int read_header(struct file *lower, struct page *header)
{
	if (i_size_read(file_inode(lower)) < ZIA_HEADER_SIZE)
		return zia_eio(file_inode(lower), "its header is cut short");
	return zia_lower_copy_page(lower, 0, FIRST_READ, header);
}

/* Overwrites @header with that of the redo file, if the file has or had one. */
static int load_state(struct inode *inode, struct file *lower, struct page *header, bool reread)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	lower = cache->redo ?: lower;
	err = reread ? read_header(lower, header) : 0;
	guard(mutex)(&cache->lower_lock);
	return err ?: zia_mark_load(inode, lower, page_address(header));
}

static int open_header(struct inode *inode, struct file *lower, struct page *header)
{
	struct zia_envelope envelope = *(struct zia_envelope *)page_address(header);
	bool may_have_redo = atomic_read(&zia_mount(inode->i_sb)->redo_files);
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct zia_set *set = zia_inode_set(inode);
	int err;

	err = zia_envelope_open(&envelope, file_inode(lower), set, &purpose, NULL, 0) ?:
	      zia_redo_load(inode, &envelope) ?:
	      zia_tag_key_load(&cache->tags, set, &envelope.ref.key, envelope.nonce);
	if (err)
		return err;
	err = load_state(inode, lower, header, may_have_redo);
	if (err) {
		zia_tag_key_release(&cache->tags);
		zia_seal_abandon(inode);
		return err;
	}
	remember_header(cache, &envelope.ref.key, envelope.nonce);
	hand_over_key(inode);
	zia_seal_soon(inode);
	return 0;
}

static int load_header(struct inode *inode, struct file *lower)
{
	struct page *header;
	int err;

	zia_redo_release(inode);
	if (!i_size_read(file_inode(lower)) && !i_size_read(inode))
		return 0;
	header = zia_block_alloc();
	err = read_header(lower, header) ?: open_header(inode, lower, header);
	zia_block_free(header);
	return err;
}

int zia_header_load(struct inode *inode, struct file *lower)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	lockdep_assert_held(&cache->header_lock);
	err = cache->has_header ? 0 : load_header(inode, lower);
	return err ?: lower->f_mode & FMODE_WRITE ? zia_redo_finish(inode) : 0;
}

static int write_header(struct file *to, struct page *header)
{
	struct bio_vec vec;
	loff_t pos = 0;
	int err;

	bvec_set_page(&vec, header, ZIA_HEADER_SIZE, 0);
	err = zia_lower_write(to, &vec, 1, &pos);
	/* Part of a header would make the file unreadable. */
	if (err && pos)
		zia_lower_truncate(to, 0);
	return err;
}

int zia_header_write(struct file *to, const struct zia_key *key, u8 *nonce, struct zia_tags *tags)
{
	struct page *page = zia_block_alloc();
	struct zia_envelope *envelope = page_address(page);
	struct descriptor_copy *copy = (void *)envelope->ciphertext;
	int err;

	clear_page(envelope);
	err = zia_explain(zia_envelope_seal(envelope, key, &purpose, NULL, 0) ?:
			  zia_tag_key_load(tags, key->set, &key->dirkey, envelope->nonce),
			  file_inode(to), ZIA_BAD_DIRKEY);
	if (!err) {
		memcpy(nonce, envelope->nonce, sizeof(envelope->nonce));
		copy->size = cpu_to_le16(key->set->size);
		memcpy(copy->bytes, key->set->descriptor, key->set->size);
		zia_mark_create(tags, to, envelope);
		err = write_header(to, page);
		if (err)
			zia_tag_key_release(tags);
	}
	if (err)
		zia_tags_forget(tags);
	zia_block_free(page);
	return err;
}

static int create_header(struct inode *inode, struct file *lower)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	const struct zia_key *key = &zia_inode(inode)->key;
	u8 nonce[NCR_FILE_NONCE_SIZE];
	int err;

	mutex_lock(&cache->lower_lock);
	err = zia_header_write(lower, key, nonce, &cache->tags);
	if (!err)
		zia_tag_key_keep(inode);
	mutex_unlock(&cache->lower_lock);
	if (err)
		return err;
	remember_header(cache, &key->dirkey, nonce);
	hand_over_key(inode);
	return 0;
}

int zia_header_ensure(struct inode *inode, struct file *lower)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	/* Only a holder of i_rwsem takes a header away. Pairs with remember_header(). */
	if (smp_load_acquire(&cache->has_header) && !READ_ONCE(cache->redo) &&
	    !zia_marker_is_missing(inode))
		return 0;
	if (mutex_lock_killable(&cache->header_lock))
		return -EINTR;
	err = (cache->opens ? zia_marker_add(inode) : 0) ?: zia_header_load(inode, lower);
	if (!err && !cache->has_header)
		err = create_header(inode, lower);
	mutex_unlock(&cache->header_lock);
	return err;
}
