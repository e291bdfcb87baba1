// SPDX-License-Identifier: GPL-2.0-only

#include <linux/compat.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/net.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/task_work.h>
#include <asm/syscall.h>

#include "base/internals.h"
#include "gate.h"
#include "restart.h"

struct late_wait {
	struct callback_head work;
	struct zia_set *set;
	struct path path;		/* keeps the mount, and so @set */
	const struct cred *cred;
	bool faulted;
};

/* These take a descriptor first. On a stream of bytes, EFAULT means that they have done nothing. */
static const int transfers[] = {
	__NR_read, __NR_readv, __NR_pread64, __NR_preadv, __NR_preadv2,
	__NR_write, __NR_writev, __NR_pwrite64, __NR_pwritev, __NR_pwritev2,
	__NR_sendto, __NR_sendmsg,
};

static void wait_on_return(struct callback_head *work)
{
	struct late_wait *wait = container_of(work, struct late_wait, work);
	struct pt_regs *regs = task_pt_regs(current);

	if (wait->faulted && syscall_get_error(current, regs) == -EFAULT)
		zia_syscall_restart(regs);
	/* The flag would end the wait at once, but it is what gets the call restarted. */
	clear_notify_signal();
	if (!task_work_pending(current) && !(current->flags & PF_EXITING))
		zia_gate(wait->set, wait->cred);
	set_thread_flag(TIF_NOTIFY_SIGNAL);
	path_put(&wait->path);
	put_cred(wait->cred);
	kfree(wait);
}

static bool queue_wait(struct zia_set *set, const struct path *path, const struct cred *cred,
		       bool faulted)
{
	struct late_wait *wait;

	if (!zia_can_restart() || current->flags & (PF_EXITING | PF_DUMPCORE))
		return false;
	wait = kmalloc(sizeof(*wait), GFP_KERNEL);
	if (!wait)
		return false;
	*wait = (struct late_wait){
		.set = set, .path = *path, .cred = get_cred(cred), .faulted = faulted,
	};
	path_get(path);
	init_task_work(&wait->work, wait_on_return);
	/* This fails only for a task that is exiting. */
	WARN_ON_ONCE(task_work_add(current, &wait->work, TWA_SIGNAL));
	return true;
}

bool zia_restart_after_wait(struct zia_set *set, struct file *file)
{
	return queue_wait(set, &file->f_path, file->f_cred, false);
}

int zia_restart_in_cwd(void)
{
	struct zia_set *set = NULL;
	struct path cwd;
	bool queued;

	get_fs_pwd(current->fs, &cwd);
	if (cwd.dentry->d_sb->s_magic == ZIA_SUPER_MAGIC)
		set = zia_inode_set(d_inode(cwd.dentry));
	queued = set && zia_gate_check(set, current_cred()) == -EAGAIN &&
		 queue_wait(set, &cwd, current_cred(), false);
	path_put(&cwd);
	/* restart_syscall() feigns a signal, which would end the wait at once. */
	return queued ? -ERESTARTNOINTR : restart_syscall();
}

static bool is_in_transfer(struct pt_regs *regs)
{
	/* The kernel also faults after a call has returned, for rseq and signal frames. */
	if (in_compat_syscall() || !zia_syscall_is_running())
		return false;
	for (int i = 0; i < ARRAY_SIZE(transfers); i++) {
		if (transfers[i] == syscall_get_nr(current, regs))
			return true;
	}
	return false;
}

/* A datagram, or an event from a device, would be lost. */
static bool is_byte_stream(struct file *file)
{
	const struct socket *socket = sock_from_file(file);
	umode_t mode = file_inode(file)->i_mode;

	if (socket)
		return socket->type == SOCK_STREAM;
	return S_ISREG(mode) || S_ISBLK(mode) || S_ISFIFO(mode);
}

bool zia_restart_after_fault(struct zia_set *set, const struct vm_fault *vmf)
{
	const struct file *file = vmf->vma->vm_file;
	unsigned long arguments[6];

	if (vmf->flags & (FAULT_FLAG_USER | FAULT_FLAG_REMOTE) || !zia_can_restart() ||
	    !is_in_transfer(task_pt_regs(current)))
		return false;
	syscall_get_arguments(current, task_pt_regs(current), arguments);
	CLASS(fd, other)(arguments[0]);
	return !fd_empty(other) && is_byte_stream(fd_file(other)) &&
	       queue_wait(set, &file->f_path, file->f_cred, true);
}
