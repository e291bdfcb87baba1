// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "base/internals.h"
#include "base/log.h"
#include "cache/cipher.h"
#include "cache/folio.h"
#include "cache/gate.h"
#include "cache/restart.h"
#include "file.h"
#include "lower/tagkey.h"

static vm_fault_t wait_for_token(struct vm_fault *vmf, struct zia_set *set)
{
	struct file *file = vmf->vma->vm_file;
	bool from_user = vmf->flags & FAULT_FLAG_USER;

	/* Nothing could end this wait: the task's last signal has been taken. */
	if (current->flags & (PF_EXITING | PF_DUMPCORE))
		return VM_FAULT_SIGBUS;
	/* A write(2) from this page, say, has its own file locked. */
	if (zia_restart_after_fault(set, vmf))
		return VM_FAULT_SIGBUS;
	if (!(vmf->flags & FAULT_FLAG_ALLOW_RETRY))
		return zia_gate_killable(file) ? VM_FAULT_SIGBUS : VM_FAULT_NOPAGE;
	if (vmf->flags & FAULT_FLAG_RETRY_NOWAIT)
		return VM_FAULT_RETRY;

	/* The file keeps the mount, and so the set. The retry finds out how the wait ended. */
	get_file(file);
	release_fault_lock(vmf);
	if (from_user)
		zia_gate(set, file->f_cred);
	else
		zia_gate_killable(file);
	fput(file);
	return VM_FAULT_RETRY;
}

/* Returns with the folio locked, or -EAGAIN if it has left the file. */
static int lock_in_file(struct inode *inode, struct folio *folio)
{
	folio_lock(folio);
	if (folio->mapping == inode->i_mapping && folio_pos(folio) < i_size_read(inode))
		return 0;
	folio_unlock(folio);
	return -EAGAIN;
}

/* Makes the lower file find room for a hole, by writing zeros: the block is still a hole then. */
static int write_hole(struct file *file, struct folio *folio)
{
	struct inode *inode = file_inode(file);
	pgoff_t first = folio->index;
	int err;

	if (lock_in_file(inode, folio))
		return 0;
	if (!folio_test_checked(folio)) {
		struct page *zeros = zia_block_alloc();

		clear_highpage(zeros);
		zia_staged_add(inode, first, zeros, zia_folio_size(folio), ZIA_FROM_WRITE);
	}
	folio_unlock(folio);

	err = zia_staged_flush(inode, file->private_data, &first, folio->index);
	folio_lock(folio);
	/* If a write has filled the hole meanwhile, the block is that writer's to take back. */
	if (err && !folio_test_checked(folio))
		zia_staged_revoke(inode, folio->index);
	if (!err)
		folio_set_checked(folio);
	folio_unlock(folio);
	return err;
}

/* If the key has gone, the retry of the fault waits for it. */
static int reserve_hole(struct file *file, struct folio *folio)
{
	struct zia_inode_cache *cache = &zia_inode(file_inode(file))->cache;
	int err;

	guard(mutex)(&cache->lower_lock);
	if (zia_tag_key_hold(&cache->tags))
		return 0;
	err = write_hole(file, folio);
	zia_tag_key_release(&cache->tags);
	return err;
}

/*
 * A call that reads the lower file into this mapping may fault with that file
 * locked, and then no room can be made. The lock does not name its readers, so
 * this fails a task that could be one, and lets any other wait its turn.
 */
static int check_lower_lock(const struct vm_fault *vmf, struct inode *lower)
{
	if (vmf->flags & FAULT_FLAG_USER || !inode_is_locked(lower))
		return 0;
	return zia_caller_has_open(lower) ? -EDEADLK : -EBUSY;
}

/*
 * Takes over the locked @folio. The lower file is written without the fault's
 * lock, after which the fault can only be retried: the retry reports a failure.
 */
static vm_fault_t store_into_hole(struct vm_fault *vmf, struct folio *folio)
{
	struct file *file = vmf->vma->vm_file;
	struct inode *inode = file_inode(file);
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	bool refused = cmpxchg(&cache->refused, current, NULL) == current;
	int locked = check_lower_lock(vmf, zia_lower_inode(inode));
	vm_fault_t result = VM_FAULT_RETRY;

	folio_unlock(folio);
	if (locked == -EDEADLK || !(vmf->flags & FAULT_FLAG_ALLOW_RETRY) ||
	    (refused && vmf->flags & FAULT_FLAG_TRIED)) {
		result = VM_FAULT_SIGBUS;
	} else if (!(vmf->flags & FAULT_FLAG_RETRY_NOWAIT)) {
		get_file(file);
		release_fault_lock(vmf);
		if (locked)
			schedule_timeout_killable(1);
		else if (reserve_hole(file, folio))
			WRITE_ONCE(cache->refused, current);
		fput(file);
	}
	folio_put(folio);
	return result;
}

static vm_fault_t zia_fault(struct vm_fault *vmf)
{
	struct file *file = vmf->vma->vm_file;
	struct inode *inode = file_inode(file);
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	/* Before the gate, so that any later loss of the cipher shows. */
	unsigned int losses = smp_load_acquire(&cache->losses);
	int err = zia_gate_check_file(file);
	struct folio *folio;
	vm_fault_t result;

	if (err == -EAGAIN)
		return wait_for_token(vmf, zia_inode_set(inode));
	if (err || vmf->pgoff >= DIV_ROUND_UP(i_size_read(inode), PAGE_SIZE))
		return VM_FAULT_SIGBUS;
	err = zia_cipher_load(inode);
	if (err)
		return err == -EAGAIN ? VM_FAULT_NOPAGE : vmf_error(err);

	result = filemap_fault(vmf);
	if (result & VM_FAULT_SIGBUS && READ_ONCE(cache->losses) != losses)
		return VM_FAULT_NOPAGE;
	if (!(result & VM_FAULT_LOCKED))
		return result;

	/* The lock is kept until the page is mapped, and securing takes it before it unmaps. */
	folio = page_folio(vmf->page);
	if (zia_gate_check_file(file)) {
		folio_unlock(folio);
		folio_put(folio);
		return VM_FAULT_NOPAGE;
	}
	zia_folio_touch(folio);
	if (vmf->flags & FAULT_FLAG_WRITE && vmf->vma->vm_flags & VM_SHARED &&
	    !folio_test_checked(folio))
		return store_into_hole(vmf, folio);
	return result;
}

/* Runs under RCU. Only the page that faulted counts as used, not the neighbours that it maps. */
static vm_fault_t zia_map_pages(struct vm_fault *vmf, pgoff_t first, pgoff_t last)
{
	struct file *file = vmf->vma->vm_file;
	struct folio *folio;

	if (zia_gate_check_file(file))
		return 0;
	folio = filemap_get_folio(file->f_mapping, vmf->pgoff);
	if (IS_ERR(folio))
		return 0;
	zia_folio_touch(folio);
	folio_put(folio);
	return filemap_map_pages(vmf, first, last);
}

/* Returns with the folio locked. */
static int make_dirty(struct file *file, struct folio *folio)
{
	struct inode *inode = file_inode(file);
	struct zia_inode_cache *cache = &zia_inode(inode)->cache;
	struct timespec64 now = current_time(inode);
	int err;

	if (unlikely(IS_IMMUTABLE(inode)))
		return -EPERM;
	if (unlikely(cache->tags.sound_end != ZIA_NO_END))
		return zia_eio(zia_lower_inode(inode), ZIA_BAD_LENGTH);
	err = lock_in_file(inode, folio);
	if (err)
		return err;
	err = zia_gate_check_file(file) ?: zia_cipher_hold(cache);
	if (err) {
		folio_unlock(folio);
		return err;
	}
	/* The lower file learns the time later: it might be stuck, and the fault holds the page. */
	atomic64_set(&cache->touched, timespec64_to_ns(&now));
	folio_mark_dirty(folio);
	zia_folio_touch(folio);
	zia_cipher_release(cache);
	return 0;
}

static vm_fault_t zia_page_mkwrite(struct vm_fault *vmf)
{
	struct folio *folio = page_folio(vmf->page);
	struct file *file = vmf->vma->vm_file;
	struct inode *inode = file_inode(file);
	int err;

	sb_start_pagefault(inode->i_sb);
	err = zia_gate_check_file(file) ?: zia_cipher_load(inode);
	if (!err)
		err = folio_test_checked(folio) ? make_dirty(file, folio) : -EAGAIN;
	sb_end_pagefault(inode->i_sb);

	if (err != -EAGAIN)
		return err ? vmf_error(err) : VM_FAULT_LOCKED;
	/* This hook cannot give up the fault's lock, so the waiting is left to ->fault. */
	unmap_mapping_pages(inode->i_mapping, vmf->pgoff, 1, false);
	return VM_FAULT_NOPAGE;
}

static const struct vm_operations_struct zia_vm_operations = {
	.fault = zia_fault,
	.map_pages = zia_map_pages,
	.page_mkwrite = zia_page_mkwrite,
};

/* This does not wait, with the address space locked. The first access will. */
int zia_mmap(struct file *file, struct vm_area_struct *vma)
{
	int err = zia_gate_check_file(file);

	if (err && err != -EAGAIN)
		return err;
	file_accessed(file);
	/* Collapsing pages into a huge one would free them without a wipe. */
	vm_flags_set(vma, VM_NOHUGEPAGE);
	vma->vm_ops = &zia_vm_operations;
	return 0;
}
