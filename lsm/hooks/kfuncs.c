// SPDX-License-Identifier: GPL-2.0-only
/*
 * The one function that BPF programs call, and who may call it.
 *
 * The verifier cannot check its arguments: pahole may repeat the kernel's types in a module, and
 * pointers to them then match nothing. So a program must be one that can only pass on what the
 * kernel gave it. Any other could write where it likes, even in a kernel that is locked down.
 */

#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/filter.h>
#include <linux/module.h>

#include "attach.h"
#include "hooks.h"
#include "kfuncs.h"

static const char *const hook_names[NETAUTH_HOOK_COUNT] = {
	[NETAUTH_ON_SOCKET_CREATE] = "bpf_lsm_socket_create",
	[NETAUTH_ON_SOCKET_BIND] = "bpf_lsm_socket_bind",
	[NETAUTH_ON_SOCKET_CONNECT] = "bpf_lsm_socket_connect",
	[NETAUTH_ON_SOCKET_LISTEN] = "bpf_lsm_socket_listen",
	[NETAUTH_ON_SOCKET_ACCEPT] = "bpf_lsm_socket_accept",
	[NETAUTH_ON_SOCKET_SENDMSG] = "bpf_lsm_socket_sendmsg",
	[NETAUTH_ON_SOCKET_RECVMSG] = "bpf_lsm_socket_recvmsg",
	[NETAUTH_ON_SOCKET_SETSOCKOPT] = "bpf_lsm_socket_setsockopt",
	[NETAUTH_ON_INET_CONN_REQUEST] = "bpf_lsm_inet_conn_request",
	[NETAUTH_ON_FILE_RECEIVE] = "bpf_lsm_file_receive",
	[NETAUTH_ON_BPRM_CREDS_FROM_FILE] = "bpf_lsm_bprm_creds_from_file",
	[NETAUTH_ON_BPRM_COMMITTED_CREDS] = "bpf_lsm_bprm_committed_creds",
	[NETAUTH_ON_TASK_ALLOC] = "bpf_lsm_task_alloc",
	[NETAUTH_ON_TASK_FREE] = "bpf_lsm_task_free",
	[NETAUTH_ON_PTRACE_ACCESS_CHECK] = "bpf_lsm_ptrace_access_check",
	[NETAUTH_ON_PTRACE_TRACEME] = "bpf_lsm_ptrace_traceme",
	[NETAUTH_ON_URING_OVERRIDE_CREDS] = "bpf_lsm_uring_override_creds",
	[NETAUTH_ON_FILE_OPEN] = "bpf_lsm_file_open",
	[NETAUTH_ON_PATH_MKNOD] = "bpf_lsm_path_mknod",
	[NETAUTH_ON_PATH_MKDIR] = "bpf_lsm_path_mkdir",
	[NETAUTH_ON_PATH_SYMLINK] = "bpf_lsm_path_symlink",
	[NETAUTH_ON_PATH_UNLINK] = "bpf_lsm_path_unlink",
	[NETAUTH_ON_PATH_RMDIR] = "bpf_lsm_path_rmdir",
	[NETAUTH_ON_PATH_TRUNCATE] = "bpf_lsm_path_truncate",
	[NETAUTH_ON_PATH_LINK] = "bpf_lsm_path_link",
	[NETAUTH_ON_PATH_RENAME] = "bpf_lsm_path_rename",
};

__bpf_kfunc_start_defs();

__bpf_kfunc int netauth_call_hook(const u64 *args__ign, u32 hook)
{
	void *const *pointers = (void *const *)args__ign;
	const u64 *numbers = args__ign;

	switch (hook) {
	case NETAUTH_ON_SOCKET_CREATE:
		return netauth_hook_socket_create(numbers[0], numbers[1], numbers[2], numbers[3]);
	case NETAUTH_ON_SOCKET_BIND:
		return netauth_hook_socket_bind(pointers[0], pointers[1], numbers[2]);
	case NETAUTH_ON_SOCKET_CONNECT:
		return netauth_hook_socket_connect(pointers[0], pointers[1], numbers[2]);
	case NETAUTH_ON_SOCKET_LISTEN:
		return netauth_hook_socket_listen(pointers[0]);
	case NETAUTH_ON_SOCKET_ACCEPT:
		return netauth_hook_socket_accept(pointers[0]);
	case NETAUTH_ON_SOCKET_SENDMSG:
		return netauth_hook_socket_sendmsg(pointers[0], pointers[1]);
	case NETAUTH_ON_SOCKET_RECVMSG:
		return netauth_hook_socket_recvmsg(pointers[0]);
	case NETAUTH_ON_SOCKET_SETSOCKOPT:
		return netauth_hook_socket_setsockopt(pointers[0], numbers[1], numbers[2]);
	case NETAUTH_ON_INET_CONN_REQUEST:
		return netauth_hook_inet_conn_request(pointers[0], pointers[1], pointers[2]);
	case NETAUTH_ON_FILE_RECEIVE:
		return netauth_hook_file_receive(pointers[0]);
	case NETAUTH_ON_BPRM_CREDS_FROM_FILE:
		return netauth_hook_bprm_creds_from_file(pointers[0]);
	case NETAUTH_ON_BPRM_COMMITTED_CREDS:
		return netauth_hook_bprm_committed_creds(pointers[0]);
	case NETAUTH_ON_TASK_ALLOC:
		return netauth_hook_task_alloc(pointers[0]);
	case NETAUTH_ON_TASK_FREE:
		return netauth_hook_task_free(pointers[0]);
	case NETAUTH_ON_PTRACE_ACCESS_CHECK:
		return netauth_hook_ptrace_access_check(pointers[0], numbers[1]);
	case NETAUTH_ON_PTRACE_TRACEME:
		return netauth_hook_ptrace_traceme(pointers[0]);
	case NETAUTH_ON_URING_OVERRIDE_CREDS:
		return netauth_hook_uring_override_creds(pointers[0]);
	case NETAUTH_ON_FILE_OPEN:
		return netauth_hook_file_open(pointers[0]);
	case NETAUTH_ON_PATH_MKNOD:
	case NETAUTH_ON_PATH_MKDIR:
	case NETAUTH_ON_PATH_SYMLINK:
	case NETAUTH_ON_PATH_UNLINK:
	case NETAUTH_ON_PATH_RMDIR:
	case NETAUTH_ON_PATH_TRUNCATE:
		return netauth_hook_path_change(pointers[0]);
	case NETAUTH_ON_PATH_LINK:
		return netauth_hook_path_link(pointers[0], pointers[1]);
	case NETAUTH_ON_PATH_RENAME:
		return netauth_hook_path_change(pointers[0]) ?:
		       netauth_hook_path_change(pointers[2]);
	default:
		return -EPERM;
	}
}

__bpf_kfunc_end_defs();

BTF_KFUNCS_START(kfunc_ids)
BTF_ID_FLAGS(func, netauth_call_hook)
BTF_KFUNCS_END(kfunc_ids)

static bool is_hook(const struct bpf_prog *prog)
{
	return prog && prog->type == BPF_PROG_TYPE_LSM && prog->expected_attach_type == BPF_LSM_MAC;
}

/* Gives the hook that @prog is for, or a negative errno. */
int netauth_hook_of(const struct bpf_prog *prog)
{
	if (!is_hook(prog) || !prog->aux->attach_func_name)
		return -EINVAL;
	return match_string(hook_names, NETAUTH_HOOK_COUNT, prog->aux->attach_func_name);
}

static bool only_goes_forward(const struct bpf_insn *insn)
{
	u8 class = BPF_CLASS(insn->code), op = BPF_OP(insn->code);

	if (class != BPF_JMP && class != BPF_JMP32)
		return true;
	if (op == BPF_JA && insn->code != (BPF_JMP | BPF_JA))
		return false;
	return op != BPF_CALL && insn->off >= 0;
}

/* The program must set the hook's number, make the call, and never make another. */
static int refuse_others(const struct bpf_prog *prog, u32 kfunc_id)
{
	const struct bpf_insn *insns = prog->insnsi;
	int hook = netauth_hook_of(prog);
	bool sleeps = hook == NETAUTH_ON_SOCKET_LISTEN || hook == NETAUTH_ON_SOCKET_ACCEPT;

	/* The verifier may ask early, before it knows the hook. It asks again at the call. */
	if (is_hook(prog) && !prog->aux->attach_func_name)
		return 0;
	if (hook < 0 || prog->sleepable != sleeps || prog->len < 2 ||
	    memcmp(insns, &BPF_MOV32_IMM(BPF_REG_2, hook), sizeof(*insns)))
		return -EACCES;
	for (u32 i = 2; i < prog->len; i++) {
		if (!only_goes_forward(&insns[i]))
			return -EACCES;
	}
	return 0;
}

static const struct btf_kfunc_id_set kfunc_set = {
	.owner = THIS_MODULE,
	.set = &kfunc_ids,
	.filter = refuse_others,
};

int __init netauth_hooks_init(void)
{
	return register_btf_kfunc_id_set(BPF_PROG_TYPE_LSM, &kfunc_set);
}
