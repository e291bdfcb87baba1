// SPDX-License-Identifier: GPL-2.0-only
/* A file's part in a rekey. */

#include <crypto/skcipher.h>
#include <linux/highmem.h>

#include "base/inode.h"
#include "cache/cipher.h"
#include "cache/folio.h"
#include "cache/sweep.h"
#include "cache/wipe.h"
#include "header.h"
#include "lower/lower.h"
#include "redo.h"

struct job {
	struct inode *inode;
	struct file *from, *to;
	const struct zia_key *key;
	u8 nonce[NCR_FILE_NONCE_SIZE];
	/* Blocks in a row from @first on. Each one's length is that of its ciphertext. */
	pgoff_t first;
	unsigned int count;
	struct bio_vec vec[ZIA_STAGE_BATCH];
};

static int drop_file_cache(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	if (cache->opens)
		return -EBUSY;
	if (zia_sweep_file(inode, 0)) {
		zia_drain_all_cpus();
		if (zia_sweep_file(inode, 0))
			return -EBUSY;
	}
	err = zia_staged_save(inode);
	if (err)
		return err;
	zia_cipher_free(cache);
	zia_file_deactivate(inode);
	cache->has_header = false;
	return 0;
}

int zia_contents_freeze(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	int err;

	if (mutex_lock_killable(&cache->header_lock))
		return -EINTR;
	err = drop_file_cache(inode);
	if (err)
		mutex_unlock(&cache->header_lock);
	return err;
}

void zia_contents_thaw(struct inode *inode)
{
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;

	cache->has_header = false;
	mutex_unlock(&cache->header_lock);
}

/* Reads blocks until one ends in a hole, or the batch is full. */
static int read_batch(struct job *job)
{
	loff_t left = i_size_read(job->inode) - (loff_t)job->first * ZIA_BLOCK_SIZE;

	for (job->count = 0; job->count < ZIA_STAGE_BATCH && left > 0; left -= ZIA_BLOCK_SIZE) {
		struct bio_vec *vec = &job->vec[job->count];
		int err = zia_lower_read(job->from, vec->bv_page,
					 zia_block_offset(job->first + job->count));

		if (err)
			return err;
		vec->bv_len = zia_block_extent(vec->bv_page, min(left, ZIA_BLOCK_SIZE));
		if (vec->bv_len)
			job->count++;
		if (vec->bv_len < ZIA_BLOCK_SIZE)
			break;
	}
	return 0;
}

static int convert_block(struct crypto_skcipher *old, struct crypto_skcipher *new, pgoff_t index,
			 struct bio_vec *vec)
{
	struct page *page = vec->bv_page;
	int err = zia_decrypt_block(old, index, page, page, vec->bv_len) ?:
		  zia_encrypt_block(new, index, page, page, vec->bv_len);

	if (err)
		clear_highpage(page);
	return err;
}

/* Securing does not know of these ciphers, so they last for one batch, and for no disk access. */
static int convert_batch(struct job *job)
{
	struct zia_inode_cache *cache = &zia_inode(job->inode)->cache;
	struct crypto_skcipher *old, *new;
	int err = ncr_dirkey_load(job->key->set->ncr, &job->key->dirkey);

	if (err)
		return err;
	old = ncr_dirkey_file_cipher(zia_inode_set(job->inode)->ncr, &cache->dirkey, cache->nonce);
	if (IS_ERR(old))
		return PTR_ERR(old);
	new = ncr_dirkey_file_cipher(job->key->set->ncr, &job->key->dirkey, job->nonce);
	err = PTR_ERR_OR_ZERO(new);
	for (unsigned int i = 0; !err && i < job->count; i++)
		err = convert_block(old, new, job->first + i, &job->vec[i]);
	if (!IS_ERR(new))
		crypto_free_skcipher(new);
	crypto_free_skcipher(old);
	return err;
}

static int convert_blocks(struct job *job)
{
	loff_t end = ZIA_HEADER_SIZE + i_size_read(job->inode);

	for (;; job->first += max(job->count, 1U)) {
		loff_t pos = vfs_llseek(job->from, zia_block_offset(job->first), SEEK_DATA);
		int err;

		if (pos < 0 || pos >= end)
			return pos < 0 && pos != -ENXIO ? pos : 0;
		job->first = (pos - ZIA_HEADER_SIZE) / ZIA_BLOCK_SIZE;
		pos = zia_block_offset(job->first);
		err = fatal_signal_pending(current) ? -EINTR : read_batch(job);
		if (!err && job->count)
			err = convert_batch(job) ?:
			      zia_lower_write(job->to, job->vec, job->count, &pos);
		if (err)
			return err;
		cond_resched();
	}
}

int zia_contents_reencrypt(struct inode *inode, const struct zia_key *key, struct file *to)
{
	struct job job = { .inode = inode, .to = to, .key = key };
	int err;

	job.from = zia_lower_open(inode, O_RDONLY);
	if (IS_ERR(job.from))
		return PTR_ERR(job.from);
	for (unsigned int i = 0; i < ZIA_STAGE_BATCH; i++)
		job.vec[i].bv_page = zia_block_alloc();

	err = zia_header_load(inode, job.from) ?: zia_header_write(to, key, job.nonce) ?:
	      convert_blocks(&job) ?: zia_lower_truncate(to, zia_lower_length(i_size_read(inode)));

	for (unsigned int i = 0; i < ZIA_STAGE_BATCH; i++)
		zia_block_free(job.vec[i].bv_page);
	zia_lower_close(job.from);
	return err;
}
