// SPDX-License-Identifier: GPL-2.0-only
/*
 * An LSM cannot be a module, so each hook is a BPF program that only calls the
 * function of the same name in netauth.ko. No kernel structure is read here,
 * so one object suits every build of the kernel.
 */

#include <linux/types.h>
#include <bpf/bpf_helpers.h>

#define ARG(n)		((void *)args[n])

#define MAX_ERRNO	4095
#define EPERM		1

struct cred {};
struct file {};
struct linux_binprm {};
struct msghdr {};
struct request_sock {};
struct sk_buff {};
struct sock {};
struct sockaddr {};
struct socket {};
struct task_struct {};

#include "../hooks/kfuncs.h"

/* The verifier wants to see that the result is zero or an error. */
#define STUB(kind, hook, ...)						\
	SEC(kind "/" #hook) int hook(unsigned long long *args)		\
	{								\
		int err = netauth_hook_##hook(__VA_ARGS__);		\
									\
		asm volatile("" : "+r"(err));				\
		return err > 0 || err < -MAX_ERRNO ? -EPERM : err;	\
	}

STUB("lsm", socket_create, args[0], args[1], args[2], args[3])
STUB("lsm", socket_bind, ARG(0), ARG(1), args[2])
STUB("lsm", socket_connect, ARG(0), ARG(1), args[2])
STUB("lsm.s", socket_listen, ARG(0))
STUB("lsm.s", socket_accept, ARG(0))
STUB("lsm", socket_sendmsg, ARG(0), ARG(1))
STUB("lsm", socket_recvmsg, ARG(0))
STUB("lsm", socket_setsockopt, ARG(0), args[1], args[2])
STUB("lsm", inet_conn_request, ARG(0), ARG(1), ARG(2))
STUB("lsm", file_receive, ARG(0))
STUB("lsm", bprm_creds_from_file, ARG(0))
STUB("lsm", bprm_committed_creds, ARG(0))
STUB("lsm", task_alloc, ARG(0))
STUB("lsm", task_free, ARG(0))
STUB("lsm", ptrace_access_check, ARG(0), args[1])
STUB("lsm", ptrace_traceme, ARG(0))
STUB("lsm", uring_override_creds, ARG(0))

char licence[] SEC("license") = "GPL";
