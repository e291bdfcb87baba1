// SPDX-License-Identifier: GPL-2.0-only
/* Descriptors that report when tokens come and go. */

#include <linux/anon_inodes.h>
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/kfifo.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "base/account.h"
#include "watch.h"

#define BACKLOG 64

struct watcher {
	struct list_head node;
	struct rcu_head rcu;
	struct ncr_account *account;	/* a reference; charged for this watch */
	kuid_t uid;			/* whose tokens it sees; INVALID_UID for everyone's */
	wait_queue_head_t wait;		/* its lock guards @events too */
	DECLARE_KFIFO(events, struct ncr_token_event, BACKLOG);	/* with the kernel's uids */
};

/* Read under RCU, so that no user can hold up a session. */
static LIST_HEAD(watchers);
static DEFINE_SPINLOCK(watchers_lock);

void ncr_watch_post(kuid_t uid, const struct ncr_token_event *event)
{
	struct ncr_token_event copy = *event;
	struct watcher *watcher;

	copy.uid = __kuid_val(uid);
	guard(rcu)();
	list_for_each_entry_rcu(watcher, &watchers, node) {
		if (uid_valid(watcher->uid) && !uid_eq(watcher->uid, uid))
			continue;
		spin_lock_irq(&watcher->wait.lock);
		if (kfifo_is_full(&watcher->events))
			kfifo_skip(&watcher->events);
		kfifo_put(&watcher->events, copy);
		spin_unlock_irq(&watcher->wait.lock);
		wake_up_interruptible(&watcher->wait);
	}
}

static bool take_event(struct watcher *watcher, struct ncr_token_event *event)
{
	bool taken;

	spin_lock_irq(&watcher->wait.lock);
	taken = kfifo_get(&watcher->events, event);
	spin_unlock_irq(&watcher->wait.lock);
	return taken;
}

static ssize_t watch_read(struct file *file, char __user *buffer, size_t room, loff_t *pos)
{
	struct watcher *watcher = file->private_data;
	struct ncr_token_event event;
	size_t done = 0;

	if (room < sizeof(event))
		return -ERANGE;
	while (!take_event(watcher, &event)) {
		if (file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(watcher->wait, !kfifo_is_empty(&watcher->events)))
			return -ERESTARTSYS;
	}
	do {
		event.uid = from_kuid_munged(current_user_ns(), KUIDT_INIT(event.uid));
		if (copy_to_user(buffer + done, &event, sizeof(event)))
			return done ?: -EFAULT;
		done += sizeof(event);
	} while (room - done >= sizeof(event) && take_event(watcher, &event));
	return done;
}

static __poll_t watch_poll(struct file *file, poll_table *table)
{
	struct watcher *watcher = file->private_data;

	poll_wait(file, &watcher->wait, table);
	return kfifo_is_empty(&watcher->events) ? 0 : EPOLLIN | EPOLLRDNORM;
}

static void watcher_free(struct watcher *watcher)
{
	scoped_guard(spinlock, &watchers_lock)
		list_del_rcu(&watcher->node);
	ncr_account_refund(watcher->account, NCR_RESOURCE_WATCHES, 1);
	ncr_account_put(watcher->account);
	kfree_rcu(watcher, rcu);
}

static int watch_release(struct inode *inode, struct file *file)
{
	watcher_free(file->private_data);
	return 0;
}

static const struct file_operations watch_fops = {
	.owner = THIS_MODULE,
	.read = watch_read,
	.poll = watch_poll,
	.release = watch_release,
};

static int charge_watch(struct watcher *watcher)
{
	watcher->account = ncr_account_get(current_cred());
	if (!watcher->account)
		return -ENOMEM;
	if (ncr_account_charge(watcher->account, NCR_RESOURCE_WATCHES, 1))
		return 0;
	ncr_account_put(watcher->account);
	return -EDQUOT;
}

int ncr_watch_open(kuid_t uid)
{
	struct watcher *watcher = kzalloc(sizeof(*watcher), GFP_KERNEL_ACCOUNT);
	int err = watcher ? charge_watch(watcher) : -ENOMEM;
	int fd;

	if (err) {
		kfree(watcher);
		return err;
	}
	watcher->uid = uid;
	init_waitqueue_head(&watcher->wait);
	INIT_KFIFO(watcher->events);
	scoped_guard(spinlock, &watchers_lock)
		list_add_rcu(&watcher->node, &watchers);

	fd = anon_inode_getfd("[ncr-watch]", &watch_fops, watcher, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		watcher_free(watcher);
	return fd;
}
