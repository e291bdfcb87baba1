/* SPDX-License-Identifier: GPL-2.0-only */
/* What the BPF stubs call. Both they and the module include this, after the types that it names. */
#ifndef _NETAUTH_KFUNCS_H
#define _NETAUTH_KFUNCS_H

#ifdef __bpf__
#define __hook __ksym
#else
#define __hook
#endif

__hook int netauth_hook_socket_create(int family, int type, int protocol, int kern);
__hook int netauth_hook_socket_bind(struct socket *sock, struct sockaddr *address, int len);
__hook int netauth_hook_socket_connect(struct socket *sock, struct sockaddr *address, int len);
__hook int netauth_hook_socket_listen(struct socket *sock);
__hook int netauth_hook_socket_accept(struct socket *sock);
__hook int netauth_hook_socket_sendmsg(struct socket *sock, struct msghdr *msg);
__hook int netauth_hook_socket_recvmsg(struct socket *sock);
__hook int netauth_hook_socket_setsockopt(struct socket *sock, int level, int name);
__hook int netauth_hook_inet_conn_request(const struct sock *sk, struct sk_buff *skb,
					  struct request_sock *req);
__hook int netauth_hook_file_receive(struct file *file);
__hook int netauth_hook_bprm_creds_from_file(struct linux_binprm *bprm);
__hook int netauth_hook_bprm_committed_creds(const struct linux_binprm *bprm);
__hook int netauth_hook_task_alloc(struct task_struct *task);
__hook int netauth_hook_task_free(struct task_struct *task);
__hook int netauth_hook_ptrace_access_check(struct task_struct *child, unsigned int mode);
__hook int netauth_hook_ptrace_traceme(struct task_struct *parent);
__hook int netauth_hook_uring_override_creds(const struct cred *new);

#endif /* _NETAUTH_KFUNCS_H */
