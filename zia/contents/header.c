// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bvec.h>
#include <linux/mm.h>

#include "base/inode.h"
#include "base/log.h"
#include "cache/range.h"
#include "cache/staged.h"
#include "header.h"
#include "lower/envelope.h"
#include "lower/lower.h"
#include "redo.h"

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

static int load_header(struct inode *inode, struct file *lower)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	loff_t length = i_size_read(file_inode(lower));
	struct zia_envelope envelope;
	loff_t pos = 0;
	ssize_t got;
	int err;

	zia_redo_release(inode);
	if (!length && !i_size_read(inode))
		return 0;
	got = length < ZIA_HEADER_SIZE ? 0 : kernel_read(lower, &envelope, sizeof(envelope), &pos);
	if (got < 0)
		return zia_explain(got, file_inode(lower), "the disk cannot read its header");
	if (got != sizeof(envelope))
		return zia_eio(file_inode(lower), "its header is cut short");

	err = zia_envelope_open(&envelope, file_inode(lower), zia_inode_set(inode), &purpose,
				NULL, 0) ?:
	      zia_redo_load(inode, &envelope);
	if (!err)
		remember_header(cache, &envelope.ref.key, envelope.nonce);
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

int zia_header_write(struct file *to, const struct zia_key *key, u8 *nonce)
{
	struct page *page = zia_block_alloc();
	struct zia_envelope *envelope = page_address(page);
	struct descriptor_copy *copy = (void *)envelope->ciphertext;
	struct bio_vec vec;
	loff_t pos = 0;
	int err;

	clear_page(envelope);
	err = zia_explain(zia_envelope_seal(envelope, key, &purpose, NULL, 0), file_inode(to),
			  ZIA_BAD_DIRKEY);
	if (!err) {
		memcpy(nonce, envelope->nonce, sizeof(envelope->nonce));
		copy->size = cpu_to_le16(key->set->size);
		memcpy(copy->bytes, key->set->descriptor, key->set->size);
		bvec_set_page(&vec, page, ZIA_HEADER_SIZE, 0);
		err = zia_lower_write(to, &vec, 1, &pos);
	}
	/* Part of a header would make the file unreadable. */
	if (err && pos)
		zia_lower_truncate(to, 0);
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
	err = zia_header_write(lower, key, nonce);
	mutex_unlock(&cache->lower_lock);
	if (!err)
		remember_header(cache, &key->dirkey, nonce);
	return err;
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
