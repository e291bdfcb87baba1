/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_HOOKS_H
#define _NETAUTH_HOOKS_H

#include <linux/binfmts.h>
#include <net/request_sock.h>

int netauth_hook_socket_create(int family, int type, int protocol, int kern);
int netauth_hook_socket_bind(struct socket *sock, struct sockaddr *address, int len);
int netauth_hook_socket_connect(struct socket *sock, struct sockaddr *address, int len);
int netauth_hook_socket_listen(struct socket *sock);
int netauth_hook_socket_accept(struct socket *sock);
int netauth_hook_socket_sendmsg(struct socket *sock, struct msghdr *msg);
int netauth_hook_socket_recvmsg(struct socket *sock);
int netauth_hook_socket_setsockopt(struct socket *sock, int level, int name);
int netauth_hook_inet_conn_request(const struct sock *sk, struct sk_buff *skb,
				   struct request_sock *req);
int netauth_hook_file_receive(struct file *file);
int netauth_hook_bprm_creds_from_file(struct linux_binprm *bprm);
int netauth_hook_bprm_committed_creds(const struct linux_binprm *bprm);
int netauth_hook_task_alloc(struct task_struct *task);
int netauth_hook_task_free(struct task_struct *task);
int netauth_hook_ptrace_access_check(struct task_struct *child, unsigned int mode);
int netauth_hook_ptrace_traceme(struct task_struct *parent);
int netauth_hook_uring_override_creds(const struct cred *new);
int netauth_hook_file_open(const struct file *file);
int netauth_hook_path_change(const struct path *path);
int netauth_hook_path_link(struct dentry *old, const struct path *new_dir);

#endif /* _NETAUTH_HOOKS_H */
