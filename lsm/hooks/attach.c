// SPDX-License-Identifier: GPL-2.0-only
/* Offers the hooks to BPF, and holds the links that keep them attached. */

#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/module.h>
#include <linux/net.h>
#include <net/net_namespace.h>

#include "attach.h"
#include "core/compat.h"
#include "core/label.h"

MODULE_IMPORT_NS("BPF_INTERNAL");

BTF_KFUNCS_START(hook_ids)
BTF_ID_FLAGS(func, netauth_hook_socket_create)
BTF_ID_FLAGS(func, netauth_hook_socket_bind)
BTF_ID_FLAGS(func, netauth_hook_socket_connect)
BTF_ID_FLAGS(func, netauth_hook_socket_listen, KF_SLEEPABLE)
BTF_ID_FLAGS(func, netauth_hook_socket_accept, KF_SLEEPABLE)
BTF_ID_FLAGS(func, netauth_hook_socket_sendmsg)
BTF_ID_FLAGS(func, netauth_hook_socket_recvmsg)
BTF_ID_FLAGS(func, netauth_hook_socket_setsockopt)
BTF_ID_FLAGS(func, netauth_hook_inet_conn_request)
BTF_ID_FLAGS(func, netauth_hook_file_receive)
BTF_ID_FLAGS(func, netauth_hook_bprm_creds_from_file)
BTF_ID_FLAGS(func, netauth_hook_bprm_committed_creds)
BTF_ID_FLAGS(func, netauth_hook_task_alloc)
BTF_ID_FLAGS(func, netauth_hook_task_free)
BTF_ID_FLAGS(func, netauth_hook_ptrace_access_check)
BTF_ID_FLAGS(func, netauth_hook_ptrace_traceme)
BTF_ID_FLAGS(func, netauth_hook_uring_override_creds)
BTF_KFUNCS_END(hook_ids)

static const char *const hook_names[] = {
	"bpf_lsm_socket_create",
	"bpf_lsm_socket_bind",
	"bpf_lsm_socket_connect",
	"bpf_lsm_socket_listen",
	"bpf_lsm_socket_accept",
	"bpf_lsm_socket_sendmsg",
	"bpf_lsm_socket_recvmsg",
	"bpf_lsm_socket_setsockopt",
	"bpf_lsm_inet_conn_request",
	"bpf_lsm_file_receive",
	"bpf_lsm_bprm_creds_from_file",
	"bpf_lsm_bprm_committed_creds",
	"bpf_lsm_task_alloc",
	"bpf_lsm_task_free",
	"bpf_lsm_ptrace_access_check",
	"bpf_lsm_ptrace_traceme",
	"bpf_lsm_uring_override_creds",
};

#define HOOKS ARRAY_SIZE(hook_names)

static DEFINE_MUTEX(attach_lock);	/* of these three; @active may be read without */
static struct bpf_link *links[HOOKS];	/* their programs pin this module */
static unsigned int policies;
static bool active;

static bool is_hook(const struct bpf_prog *prog)
{
	return prog && prog->type == BPF_PROG_TYPE_LSM && prog->expected_attach_type == BPF_LSM_MAC;
}

static int only_hooks(const struct bpf_prog *prog, u32 kfunc_id)
{
	return is_hook(prog) ? 0 : -EACCES;
}

static const struct btf_kfunc_id_set hook_set = {
	.owner = THIS_MODULE,
	.set = &hook_ids,
	.filter = only_hooks,
};

int __init netauth_hooks_init(void)
{
	return register_btf_kfunc_id_set(BPF_PROG_TYPE_LSM, &hook_set);
}

static int take_link(int fd)
{
	struct bpf_link *link = bpf_link_get_from_fd(fd);
	int i = -1;

	if (IS_ERR(link))
		return -EBADF;
	if (is_hook(link->prog))
		i = match_string(hook_names, HOOKS, link->prog->aux->attach_func_name);
	if (i < 0 || links[i]) {
		bpf_link_put(link);
		return -ENOLINK;
	}
	links[i] = link;
	return 0;
}

static void drop_links(void)
{
	for (int i = 0; i < HOOKS; i++) {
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
	int err = given->count == HOOKS ? 0 : -ENOLINK;

	guard(mutex)(&attach_lock);
	if (active)
		return -EEXIST;
	for (int i = 0; !err && i < HOOKS; i++)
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
