// SPDX-License-Identifier: GPL-2.0-only

#include <crypto/skcipher.h>
#include <linux/scatterlist.h>
#include <ncr/vectors.h>

#include "base/inode.h"
#include "base/log.h"
#include "cipher.h"
#include "gate.h"
#include "lower/lower.h"
#include "lower/tagkey.h"
#include "range.h"

/* Requests live on the stack, since writeback and securing must not fail for want of memory. */
#define MAX_REQUEST_CONTEXT	512

static int crypt_block(struct crypto_skcipher *cipher, pgoff_t index, struct page *from,
		       struct page *to, unsigned int len, bool encrypt)
{
	u8 space[sizeof(struct skcipher_request) + MAX_REQUEST_CONTEXT]
		CRYPTO_MINALIGN_ATTR __uninitialized;
	struct skcipher_request *request = (void *)space;
	__le64 tweak[2] = { cpu_to_le64(index), 0 };
	struct scatterlist source = {}, target = {};
	DECLARE_CRYPTO_WAIT(wait);

	guard(ncr_vectors)();
	if (WARN_ON_ONCE(crypto_skcipher_reqsize(cipher) > MAX_REQUEST_CONTEXT))
		return -EOPNOTSUPP;
	sg_init_marker(&source, 1);
	sg_set_page(&source, from, len, 0);
	sg_init_marker(&target, 1);
	sg_set_page(&target, to, len, 0);
	skcipher_request_set_tfm(request, cipher);
	skcipher_request_set_callback(request, CRYPTO_TFM_REQ_MAY_BACKLOG, crypto_req_done, &wait);
	skcipher_request_set_crypt(request, &source, &target, len, tweak);
	return crypto_wait_req(encrypt ? crypto_skcipher_encrypt(request) :
					 crypto_skcipher_decrypt(request), &wait);
}

int zia_encrypt_block(struct crypto_skcipher *cipher, pgoff_t index, struct page *from,
		      struct page *to, unsigned int len)
{
	return crypt_block(cipher, index, from, to, len, true);
}

int zia_decrypt_block(struct crypto_skcipher *cipher, pgoff_t index, struct page *from,
		      struct page *to, unsigned int len)
{
	return crypt_block(cipher, index, from, to, len, false);
}

/*
 * The gate closes before securing looks at the list of active files. So either
 * it is closed here, or securing will find this cipher.
 */
static int install_cipher(struct inode *inode, struct crypto_skcipher *cipher)
{
	struct zia_mount_cache *mount = &zia_mount(inode->i_sb)->cache;
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct zia_set *set = zia_inode_set(inode);
	int err;

	down_write(&cache->cipher_lock);
	spin_lock(&mount->lock);
	err = zia_gate_is_open(set) ? 0 : -EAGAIN;
	if (!err) {
		WRITE_ONCE(cache->cipher_used, jiffies);
		WRITE_ONCE(cache->cipher, cipher);
		if (list_empty(&cache->active))
			list_add_tail(&cache->active, &set->cache.active);
	}
	spin_unlock(&mount->lock);
	up_write(&cache->cipher_lock);
	return err;
}

static int make_cipher(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct crypto_skcipher *cipher;
	int err;

	cipher = ncr_dirkey_file_cipher(zia_inode_set(inode)->ncr, &cache->dirkey, cache->nonce);
	if (IS_ERR(cipher))
		return PTR_ERR(cipher);
	err = install_cipher(inode, cipher);
	if (err)
		crypto_free_skcipher(cipher);
	return err;
}

static int load_locked(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	if (READ_ONCE(cache->cipher))
		return 0;
	/* A truncation has removed the header since the caller looked at the size. */
	if (!cache->has_header && !i_size_read(inode))
		return -EAGAIN;
	if (!cache->has_header)
		return zia_eio(zia_lower_inode(inode), "it has contents, but no header");

	/* The cipher is one of the tag key's holders. */
	err = zia_tag_key_load(&cache->tags, zia_inode_set(inode), &cache->dirkey, cache->nonce);
	if (!err) {
		err = make_cipher(inode);
		if (err)
			zia_tag_key_release(&cache->tags);
	}
	return zia_explain(err, zia_lower_inode(inode), ZIA_BAD_DIRKEY);
}

int zia_cipher_load(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	if (likely(READ_ONCE(cache->cipher)))
		return 0;
	if (mutex_lock_killable(&cache->load_lock))
		return -EINTR;
	err = load_locked(inode);
	mutex_unlock(&cache->load_lock);
	return err;
}

int zia_cipher_hold_to_save(struct zia_inode_cache *cache)
{
	down_read(&cache->cipher_lock);
	if (likely(cache->cipher))
		return 0;
	up_read(&cache->cipher_lock);
	return -EAGAIN;
}

int zia_cipher_hold(struct zia_inode_cache *cache)
{
	int err = zia_cipher_hold_to_save(cache);

	if (err)
		return err;
	if (unlikely(cache->closing)) {
		zia_cipher_release(cache);
		return -EAGAIN;
	}
	WRITE_ONCE(cache->cipher_used, jiffies);
	return 0;
}

void zia_cipher_release(struct zia_inode_cache *cache)
{
	up_read(&cache->cipher_lock);
}

void zia_cipher_close(struct zia_inode_cache *cache)
{
	down_write(&cache->cipher_lock);
	cache->closing = cache->cipher;
	WRITE_ONCE(cache->shelved, false);
	WRITE_ONCE(cache->losses, cache->losses + 1);
	up_write(&cache->cipher_lock);
}

static void free_locked(struct zia_inode_cache *cache)
{
	lockdep_assert_held_write(&cache->cipher_lock);
	if (cache->cipher)
		zia_tag_key_release(&cache->tags);
	crypto_free_skcipher(cache->cipher);
	WRITE_ONCE(cache->cipher, NULL);
	WRITE_ONCE(cache->losses, cache->losses + 1);
	cache->closing = false;
}

void zia_cipher_free(struct zia_inode_cache *cache)
{
	down_write(&cache->cipher_lock);
	free_locked(cache);
	up_write(&cache->cipher_lock);
}

void zia_cipher_shelve(struct zia_inode_cache *cache)
{
	guard(rwsem_write)(&cache->cipher_lock);
	if (!cache->cipher || cache->closing)
		return;
	WRITE_ONCE(cache->shelved, true);
	free_locked(cache);
}

bool zia_may_have_plaintext(const struct zia_inode_cache *cache)
{
	return READ_ONCE(cache->cipher) || READ_ONCE(cache->shelved);
}

void zia_cipher_expire(struct inode *inode, unsigned long idle)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	/* An image is flushed after its token has left, when no key could be fetched. */
	if (zia_cached_pages(inode) || READ_ONCE(cache->is_image))
		return;
	/* A page joins the cache before its maker holds the cipher, so this sees every page. */
	down_write(&cache->cipher_lock);
	if (!zia_cached_pages(inode) && time_after_eq(jiffies, cache->cipher_used + idle))
		free_locked(cache);
	up_write(&cache->cipher_lock);
}
