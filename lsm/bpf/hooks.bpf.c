// SPDX-License-Identifier: GPL-2.0-only
/*
 * An LSM cannot be a module, so each hook is a BPF program that only hands its
 * arguments to netauth.ko, which refuses a program that does more. No kernel
 * structure is read here, so one object suits every build of the kernel.
 */

#include <linux/types.h>
#include <bpf/bpf_helpers.h>

#include "../hooks/kfuncs.h"

#define MAX_ERRNO	4095
#define EPERM		1

__ksym int netauth_call_hook(const __u64 *args, __u32 hook);

/* The verifier wants to see that the result is zero or an error. */
#define STUB(kind, hook, number)					\
	SEC(kind "/" #hook) int hook(const __u64 *args)			\
	{								\
		int err = netauth_call_hook(args, number);		\
									\
		asm volatile("" : "+r"(err));				\
		return err > 0 || err < -MAX_ERRNO ? -EPERM : err;	\
	}

STUB("lsm", socket_create, NETAUTH_ON_SOCKET_CREATE)
STUB("lsm", socket_bind, NETAUTH_ON_SOCKET_BIND)
STUB("lsm", socket_connect, NETAUTH_ON_SOCKET_CONNECT)
STUB("lsm.s", socket_listen, NETAUTH_ON_SOCKET_LISTEN)
STUB("lsm.s", socket_accept, NETAUTH_ON_SOCKET_ACCEPT)
STUB("lsm", socket_sendmsg, NETAUTH_ON_SOCKET_SENDMSG)
STUB("lsm", socket_recvmsg, NETAUTH_ON_SOCKET_RECVMSG)
STUB("lsm", socket_setsockopt, NETAUTH_ON_SOCKET_SETSOCKOPT)
STUB("lsm", inet_conn_request, NETAUTH_ON_INET_CONN_REQUEST)
STUB("lsm", file_receive, NETAUTH_ON_FILE_RECEIVE)
STUB("lsm", bprm_creds_from_file, NETAUTH_ON_BPRM_CREDS_FROM_FILE)
STUB("lsm", bprm_committed_creds, NETAUTH_ON_BPRM_COMMITTED_CREDS)
STUB("lsm", task_alloc, NETAUTH_ON_TASK_ALLOC)
STUB("lsm", task_free, NETAUTH_ON_TASK_FREE)
STUB("lsm", ptrace_access_check, NETAUTH_ON_PTRACE_ACCESS_CHECK)
STUB("lsm", ptrace_traceme, NETAUTH_ON_PTRACE_TRACEME)
STUB("lsm", uring_override_creds, NETAUTH_ON_URING_OVERRIDE_CREDS)
STUB("lsm", file_open, NETAUTH_ON_FILE_OPEN)
STUB("lsm", path_mknod, NETAUTH_ON_PATH_MKNOD)
STUB("lsm", path_mkdir, NETAUTH_ON_PATH_MKDIR)
STUB("lsm", path_symlink, NETAUTH_ON_PATH_SYMLINK)
STUB("lsm", path_unlink, NETAUTH_ON_PATH_UNLINK)
STUB("lsm", path_rmdir, NETAUTH_ON_PATH_RMDIR)
STUB("lsm", path_truncate, NETAUTH_ON_PATH_TRUNCATE)
STUB("lsm", path_link, NETAUTH_ON_PATH_LINK)
STUB("lsm", path_rename, NETAUTH_ON_PATH_RENAME)

char licence[] SEC("license") = "GPL";
