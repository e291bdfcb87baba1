// SPDX-License-Identifier: GPL-2.0-only

#include <linux/fdtable.h>
#include <linux/freezer.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>

#include "compat.h"
#include "internals.h"
#include "kernel-types.h"

/* A mutex keeps flags in the low bits of its owner. */
#define MUTEX_OWNER_FLAGS	7UL

#ifdef ZIA_HAS_KERNEL_TYPES
static_assert(offsetof(struct long_name, count) ==
	      offsetof(struct external_name, EXTERNAL_NAME_COUNT));
static_assert(offsetof(struct long_name, text) == offsetof(struct external_name, name));
#elif defined(HAVE_SHORTNAME_STORE)
#error "zia needs pahole and the kernel's BTF, to check how the dcache keeps long names"
#endif

bool zia_mutex_is_ours(struct mutex *lock)
{
#ifdef CONFIG_PREEMPT_RT
	unsigned long owner = (unsigned long)READ_ONCE(lock->rtmutex.owner);
#else
	unsigned long owner = atomic_long_read(&lock->owner);
#endif

	return (owner & ~MUTEX_OWNER_FLAGS) == (unsigned long)current;
}

bool zia_name_has_one_holder(const struct qstr *name)
{
	const struct long_name *shared = container_of(name->name, struct long_name, text[0]);

	return atomic_read_acquire(&shared->count) == 1;
}

static int is_open_on(const void *inode, struct file *file, unsigned int fd)
{
	return file_inode(file) == inode;
}

bool zia_caller_has_open(const struct inode *inode)
{
	return iterate_fd(current->files, 0, is_open_on, inode);
}

#ifdef CONFIG_ARM64
/* The first argument stays in its register until the result replaces it. */
bool zia_syscall_is_running(void)
{
	const struct pt_regs *regs = task_pt_regs(current);

	return regs->regs[0] == regs->orig_x0;
}

/* arm64 looks at the result before it runs a task's work, so this takes the step back itself. */
void zia_syscall_restart(struct pt_regs *regs)
{
	forget_syscall(regs);
	regs->regs[0] = regs->orig_x0;
	regs->pc -= AARCH64_INSN_SIZE;
}
#else
/* The entry code of x86 sets this result before it dispatches the call. */
bool zia_syscall_is_running(void)
{
	return syscall_get_error(current, task_pt_regs(current)) == -ENOSYS;
}

void zia_syscall_restart(struct pt_regs *regs)
{
	syscall_set_return_value(current, regs, -ERESTARTNOINTR, 0);
}
#endif

bool zia_task_is_stuck(struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);

	if (!(state & TASK_UNINTERRUPTIBLE) || state & TASK_NOLOAD)
		return false;
	return fatal_signal_pending(task) || READ_ONCE(task->jobctl) & JOBCTL_TRAP_FREEZE ||
	       freezing(task);
}

void zia_drain_this_cpu(void)
{
	struct folio_batch empty;

	/* Modules cannot call lru_add_drain(), but this does. */
	folio_batch_init(&empty);
	__folio_batch_release(&empty);
}

void zia_folio_tag_dirty(struct folio *folio)
{
	struct xarray *pages = &folio->mapping->i_pages;

	xa_lock_irq(pages);
	__xa_set_mark(pages, folio->index, PAGECACHE_TAG_DIRTY);
	xa_unlock_irq(pages);
}

int zia_internals_check(void)
{
	static DEFINE_MUTEX(probe);
	bool sound = !zia_mutex_is_ours(&probe);

	scoped_guard(mutex, &probe)
		sound &= zia_mutex_is_ours(&probe);
	if (sound)
		return 0;
	pr_err("zia: this kernel's mutexes do not name their owner as expected\n");
	return -EOPNOTSUPP;
}
