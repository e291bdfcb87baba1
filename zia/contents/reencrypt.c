// SPDX-License-Identifier: GPL-2.0-only
/* A file's part in a rekey. */

#include <crypto/skcipher.h>
#include <linux/highmem.h>
#include <linux/slab.h>

#include "base/inode.h"
#include "cache/cipher.h"
#include "cache/folio.h"
#include "cache/seal.h"
#include "cache/sweep.h"
#include "cache/wipe.h"
#include "header.h"
#include "lower/blocks.h"
#include "lower/layout.h"
#include "lower/lower.h"
#include "lower/mark.h"
#include "lower/tagkey.h"
#include "lower/tags.h"
#include "redo.h"

struct job {
	struct inode *inode;
	struct file *from, *to;
	const struct zia_key *key;
	u8 nonce[NCR_FILE_NONCE_SIZE];
	struct zia_tags tags;		/* of @to */
	/* Blocks in a row from @first on. Each one's length is that of its ciphertext. */
	pgoff_t first;
	unsigned int count;
	struct bio_vec vec[ZIA_STAGE_BATCH];
};

static void forget_keys(struct inode *inode)
{
	zia_header_forget(inode);
	zia_file_deactivate(inode);
}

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
	err = zia_seal_now(inode);
	if (!err)
		forget_keys(inode);
	return err;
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
	mutex_unlock(&zia_inode(inode)->cache.header_lock);
}

/* Reads blocks until one ends in a hole, or one write can take no more. */
static int read_batch(struct job *job)
{
	loff_t left = i_size_read(job->inode) - (loff_t)job->first * ZIA_BLOCK_SIZE;
	pgoff_t room = min(zia_run_end(job->key->set, job->first) - job->first, ZIA_STAGE_BATCH);

	for (job->count = 0; job->count < room && left > 0; left -= ZIA_BLOCK_SIZE) {
		struct bio_vec *vec = &job->vec[job->count];
		int got;

		vec->bv_len = min(left, ZIA_BLOCK_SIZE);
		got = zia_blocks_read(job->inode, job->from, job->first + job->count, vec, 1,
				      room - job->count);
		if (got < 0)
			return got;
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

static int write_batch(struct job *job)
{
	const struct zia_run run = { job->first, job->count, job->count, job->vec };
	unsigned int written;

	return zia_blocks_write(&job->tags, job->key->set, job->to, &run, &written);
}

static int convert_blocks(struct job *job)
{
	pgoff_t end = DIV_ROUND_UP(i_size_read(job->inode), ZIA_BLOCK_SIZE);

	for (;; job->first += max(job->count, 1U)) {
		long found = zia_block_seek(job->inode, job->from, job->first, SEEK_DATA);
		int err;

		if (found < 0 || found >= end)
			return min(found, 0);
		job->first = found;
		err = fatal_signal_pending(current) ? -EINTR : read_batch(job);
		if (!err && job->count)
			err = convert_batch(job) ?: write_batch(job);
		if (err)
			return err;
		cond_resched();
	}
}

/* The new file counts for nothing until it is synced, so it is sealed without a wait. */
static int write_new_file(struct job *job)
{
	loff_t size = i_size_read(job->inode);
	int err = zia_header_write(job->to, job->key, job->nonce, &job->tags);

	if (err)
		return err;
	err = convert_blocks(job) ?:
	      zia_lower_truncate(job->to, zia_lower_length(job->key->set, size));
	if (!err && job->tags.enabled)
		err = zia_tags_save(&job->tags, job->to) ?:
		      zia_mark_clear(&job->tags, job->to, size);
	zia_tag_key_release(&job->tags);
	zia_tags_forget(&job->tags);
	return err;
}

/* Holds the old tag key throughout, since the cipher may age away. */
static int run_job(struct job *job)
{
	struct zia_tags *old = zia_tags(job->inode);
	int err = zia_header_load(job->inode, job->from) ?: zia_tag_key_hold(old);

	if (err)
		return err;
	for (unsigned int i = 0; i < ZIA_STAGE_BATCH; i++)
		job->vec[i].bv_page = zia_block_alloc();
	err = write_new_file(job);
	for (unsigned int i = 0; i < ZIA_STAGE_BATCH; i++)
		zia_block_free(job->vec[i].bv_page);
	zia_tag_key_release(old);
	return err;
}

int zia_contents_reencrypt(struct inode *inode, const struct zia_key *key, struct file *to)
{
	struct job *job __free(kfree) = kmalloc(sizeof(*job), GFP_KERNEL);
	int err;

	if (!job)
		return -ENOMEM;
	*job = (struct job){ .inode = inode, .to = to, .key = key };
	zia_tags_init(&job->tags);
	job->from = zia_lower_open(inode, O_RDONLY);
	if (IS_ERR(job->from))
		return PTR_ERR(job->from);
	err = run_job(job);
	forget_keys(inode);
	zia_lower_close(job->from);
	return err;
}
