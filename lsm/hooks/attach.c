// SPDX-License-Identifier: GPL-2.0-only
/* Offers the hooks to BPF, and holds the links that keep them attached. */

#include <linux/bpf.h>
#include <linux/module.h>
#include <linux/net.h>
#include <net/net_namespace.h>

#include "attach.h"
#include "core/compat.h"
#include "core/label.h"
#include "kfuncs.h"

MODULE_IMPORT_NS("BPF_INTERNAL");

static DEFINE_MUTEX(attach_lock);	/* of these three; @active may be read without */
static struct bpf_link *links[NETAUTH_HOOK_COUNT]; /* their programs pin this module */
static unsigned int policies;
static bool active;

static int take_link(int fd)
{
	struct bpf_link *link = bpf_link_get_from_fd(fd);
	int i;

	if (IS_ERR(link))
		return -EBADF;
	i = netauth_hook_of(link->prog);
	if (i < 0 || links[i]) {
		bpf_link_put(link);
		return -ENOLINK;
	}
	links[i] = link;
	return 0;
}

static void drop_links(void)
{
	for (int i = 0; i < NETAUTH_HOOK_COUNT; i++) {
		if (links[i])
			bpf_link_put(links[i]);
		links[i] = NULL;
	}
}

/* Where "bpf" is not an active LSM, programs attach without an error and never run. */
static int probe_hooks(void)
{
	struct socket *sock;
	int err = sock_create_kern(&init_net, AF_INET, SOCK_STREAM, NETAUTH_PROBE_PROTOCOL, &sock);

	if (!err)
		sock_release(sock);
	return err == NETAUTH_PROBE_ERROR ? 0 : -EOPNOTSUPP;
}

int netauth_hooks_attach(const struct netauth_hooks *given)
{
	int err = given->count == NETAUTH_HOOK_COUNT ? 0 : -ENOLINK;

	guard(mutex)(&attach_lock);
	if (active)
		return -EEXIST;
	for (int i = 0; !err && i < NETAUTH_HOOK_COUNT; i++)
		err = take_link(given->links[i]);
	err = err ?: probe_hooks() ?: netauth_labels_start();
	if (err)
		drop_links();
	WRITE_ONCE(active, !err);
	return err;
}

int netauth_hooks_detach(void)
{
	guard(mutex)(&attach_lock);
	if (policies)
		return -EBUSY;
	if (!active)
		return 0;
	WRITE_ONCE(active, false);
	netauth_labels_stop();
	drop_links();
	return 0;
}

bool netauth_hooks_active(void)
{
	return READ_ONCE(active);
}

/* Each policy keeps the hooks attached. False if they are not. */
bool netauth_hooks_get(void)
{
	guard(mutex)(&attach_lock);
	policies += active;
	return active;
}

void netauth_hooks_put(void)
{
	guard(mutex)(&attach_lock);
	policies--;
}
