// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/sched/mm.h>

#include "base/compat.h"
#include "base/inode.h"
#include "base/log.h"
#include "cipher.h"
#include "fill.h"
#include "folio.h"
#include "lower/blocks.h"
#include "lower/lower.h"
#include "lower/tags.h"

/* With the cipher held. The first @extent bytes of @block are ciphertext. */
static int decrypt_folio(struct folio *folio, struct page *block, unsigned int extent,
			 unsigned int size)
{
	int err = 0;

	if (extent) {
		err = zia_decrypt_block(zia_folio_cache(folio)->cipher, folio->index, block,
					&folio->page, extent);
		folio_set_checked(folio);
	}
	size = err ? 0 : min(size, extent);
	if (size < PAGE_SIZE)
		folio_zero_segment(folio, size, PAGE_SIZE);
	if (!err)
		zia_folio_publish(folio);
	return err;
}

static bool is_all_zeros(struct folio *folio)
{
	const struct zia_inode_cache *cache = zia_folio_cache(folio);

	return folio_pos(folio) >= READ_ONCE(cache->end) ||
	       (folio->index >= cache->punch_start && folio->index < cache->punch_end);
}

/* @block may be NULL if @size is 0. */
static int fill_from_block(struct folio *folio, struct page *block, unsigned int size)
{
	struct zia_inode_cache *cache = zia_folio_cache(folio);
	int err = zia_cipher_hold(cache);

	if (err)
		return err;
	err = decrypt_folio(folio, block, size ? zia_block_extent(block, size) : 0, size);
	zia_cipher_release(cache);
	return err;
}

static int fill_from_lower(struct folio **folios, unsigned int count, struct file *lower,
			   unsigned long wanted)
{
	struct inode *inode = folios[0]->mapping->host;
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct file *redo __free(fput) = zia_redo_get(inode);
	struct bio_vec vec[ZIA_READ_BATCH] __uninitialized;
	int got, err;

	for (unsigned int i = 0; i < count; i++)
		bvec_set_folio(&vec[i], folios[i], zia_folio_size(folios[i]), 0);
	got = zia_blocks_read(inode, redo ?: lower, folios[0]->index, vec, count, wanted);
	err = got < 0 ? got : zia_cipher_hold(cache);
	if (err)
		return err;
	for (int i = 0; !err && i < got; i++)
		err = decrypt_folio(folios[i], vec[i].bv_page, vec[i].bv_len,
				    zia_folio_size(folios[i]));
	zia_cipher_release(cache);
	return err ?: got;
}

/* Of @count locked folios in a row, it fills at least the first, and returns how many. */
static int fill_folios(struct folio **folios, unsigned int count, struct file *lower,
		       unsigned long wanted)
{
	struct inode *inode = folios[0]->mapping->host;
	struct page *block = NULL;
	unsigned int size;
	int err;

	if (is_all_zeros(folios[0]))
		return fill_from_block(folios[0], NULL, 0) ?: 1;
	if (zia_has_staged(inode) || zia_folio_cache(folios[0])->punch_end) {
		block = zia_staged_get(inode, folios[0]->index, &size);
		count = 1;
	}
	if (!block)
		return fill_from_lower(folios, count, lower, wanted);
	err = fill_from_block(folios[0], block, min(size, zia_folio_size(folios[0])));
	put_page(block);
	return err ?: 1;
}

int zia_folio_fill(struct folio *folio, struct file *lower, unsigned long count)
{
	return min(fill_folios(&folio, 1, lower, count), 0);
}

struct folio *zia_folio_get(struct inode *inode, struct file *lower, pgoff_t index)
{
	struct folio *folio = __filemap_get_folio(inode->i_mapping, index, FGP_LOCK | FGP_CREAT,
						  mapping_gfp_mask(inode->i_mapping));
	int err;

	if (IS_ERR(folio) || folio_test_uptodate(folio))
		return folio;
	err = zia_folio_fill(folio, lower, 1);
	if (!err)
		return folio;
	folio_unlock(folio);
	folio_put(folio);
	return ERR_PTR(err);
}

int zia_read_folio(struct file *file, struct folio *folio)
{
	int err = file ? zia_folio_fill(folio, file->private_data, 1) :
			 zia_eio(zia_lower_inode(folio->mapping->host),
				 "the kernel reads it without opening it");

	folio_unlock(folio);
	return err;
}

/* Securing waits for a page of plaintext, so none stays locked across a read from the disk. */
static bool fill_and_unlock(struct folio **folios, unsigned int count, struct file *file,
			    unsigned long wanted)
{
	unsigned int done = 0;
	int filled = 0;

	while (done < count) {
		if (filled >= 0)
			filled = fill_folios(folios + done, count - done, file->private_data,
					     wanted - done);
		for (int i = max(filled, 1); i; i--)
			folio_unlock(folios[done++]);
	}
	return filled >= 0;
}

static unsigned int take_folios(struct readahead_control *control, struct folio **folios)
{
	unsigned int count = 0;

	/*
	 * This is synchronous, so starting it early would gain nothing, and a
	 * fault would hold the marked page meanwhile. The lower file reads ahead.
	 */
	while (count < ZIA_READ_BATCH && (folios[count] = readahead_folio(control)))
		folio_clear_readahead(folios[count++]);
	return count;
}

/* What is not filled here is left to ->read_folio, which reports why. */
void zia_readahead(struct readahead_control *control)
{
	struct folio *folios[ZIA_READ_BATCH] __uninitialized;
	unsigned long left = readahead_count(control);
	unsigned int count;

	while (control->file && (count = take_folios(control, folios)) &&
	       fill_and_unlock(folios, count, control->file, left))
		left -= count;
}

/* How many of the @most pages from @index on come before the next one that is cached. */
static unsigned int count_missing(struct address_space *mapping, pgoff_t index, unsigned int most)
{
	XA_STATE(search, &mapping->i_pages, index);
	void *entry;

	guard(rcu)();
	xas_for_each(&search, entry, index + most - 1) {
		if (!xa_is_value(entry))
			return search.xa_index - index;
	}
	return most;
}

/* They are locked, and only the cache holds them. */
static unsigned int add_folios(struct address_space *mapping, pgoff_t index, unsigned int most,
			       struct folio **folios)
{
	gfp_t gfp = readahead_gfp_mask(mapping);
	struct page *pages[ZIA_READ_BATCH] = {};
	unsigned int got = alloc_pages_bulk(gfp, count_missing(mapping, index, most), pages);
	unsigned int count = 0;

	for (unsigned int i = 0; i < got; i++) {
		folios[i] = page_folio(pages[i]);
		if (count == i && !filemap_add_folio(mapping, folios[i], index + i, gfp))
			count++;
		folio_put(folios[i]);
	}
	return count;
}

void zia_fill_ahead(struct file *file, pgoff_t index, unsigned long wanted)
{
	struct folio *folios[ZIA_READ_BATCH] __uninitialized;
	unsigned int nofs = memalloc_nofs_save(), count;

	while (wanted &&
	       (count = add_folios(file->f_mapping, index, min(wanted, ZIA_READ_BATCH), folios)) &&
	       fill_and_unlock(folios, count, file, wanted)) {
		index += count;
		wanted -= count;
	}
	memalloc_nofs_restore(nofs);
}
