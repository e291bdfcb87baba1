// SPDX-License-Identifier: GPL-2.0-only

#include <linux/memcontrol.h>
#include <net/tcp.h>

#include "internals.h"

bool netauth_routes_need_capability __ro_after_init;

static int __init try_source_route(struct socket *sock)
{
	u8 route[] = { IPOPT_LSRR, 7, IPOPT_MINOFF, 127, 0, 0, 1, IPOPT_END };
	struct cred *plain = prepare_creds();
	const struct cred *own;
	int err;

	if (!plain)
		return -ENOMEM;
	cap_clear(plain->cap_effective);
	own = override_creds(plain);
	err = sock->ops->setsockopt(sock, SOL_IP, IP_OPTIONS, KERNEL_SOCKPTR(route), sizeof(route));
	revert_creds(own);
	abort_creds(plain);
	return err;
}

/* No header tells, so this tries. If it cannot, the kernel is not counted on. */
void __init netauth_internals_init(void)
{
	struct socket *sock;

	if (sock_create_kern(&init_net, AF_INET, SOCK_DGRAM, 0, &sock))
		return;
	netauth_routes_need_capability = try_source_route(sock) == -EPERM;
	sock_release(sock);
}

/* A module can neither get nor put a struct ucounts, so a copy of @account does both for it. */
int netauth_cred_set_accounting(struct cred *cred, const struct cred *account)
{
	const struct cred *own = override_creds(account);
	struct cred *donor = prepare_creds();

	revert_creds(own);
	if (!donor)
		return -ENOMEM;
	swap(cred->user, donor->user);
	swap(cred->ucounts, donor->ucounts);
	abort_creds(donor);
	return 0;
}

#ifdef CONFIG_MEMCG
/* The one that mem_cgroup_sk_alloc() would choose, with a reference, or NULL. */
static struct mem_cgroup *get_socket_memcg(void)
{
	struct mem_cgroup *memcg = get_mem_cgroup_from_mm(current->mm);
	bool counts = cgroup_subsys_on_dfl(memory_cgrp_subsys);

#ifdef CONFIG_MEMCG_V1
	counts |= memcg->tcpmem_active;
#endif
	if (counts && parent_mem_cgroup(memcg))
		return memcg;
	mem_cgroup_put(memcg);
	return NULL;
}

/* What the socket will give back. sk_rmem_alloc has the error queue too, which is not charged. */
static int scheduled_bytes(struct sock *sk)
{
	int bytes = sk->sk_forward_alloc + sk->sk_wmem_queued;
	struct sk_buff *skb;

	skb_queue_walk(&sk->sk_receive_queue, skb)
		bytes += skb->truesize;
	skb_rbtree_walk(skb, &tcp_sk(sk)->out_of_order_queue)
		bytes += skb->truesize;
	return round_up(bytes, PAGE_SIZE);
}

/*
 * A module cannot charge a cgroup alone. So what the socket holds is scheduled
 * again, with the cgroup, and then reclaimed without it.
 */
static bool charge_buffers(struct sock *sk, struct mem_cgroup *memcg)
{
	bool charged;
	int bytes;

	lock_sock(sk);
	bytes = scheduled_bytes(sk);
	sk->sk_memcg = memcg;
	charged = !bytes || __sk_mem_schedule(sk, bytes, SK_MEM_RECV);
	sk->sk_memcg = NULL;
	if (charged) {
		__sk_mem_reclaim(sk, bytes);
		sk->sk_memcg = memcg;
	}
	release_sock(sk);
	return charged;
}

int netauth_memcg_charge(struct socket *sock)
{
	struct mem_cgroup *memcg;

	if (!mem_cgroup_sockets_enabled || sock->sk->sk_memcg)
		return 0;
	memcg = get_socket_memcg();
	if (!memcg)
		return 0;
	if (kmem_cache_charge(sock->sk, GFP_KERNEL) &&
	    kmem_cache_charge(container_of(sock, struct socket_alloc, socket), GFP_KERNEL) &&
	    charge_buffers(sock->sk, memcg))
		return 0;
	mem_cgroup_put(memcg);
	return -ENOMEM;
}
#endif
