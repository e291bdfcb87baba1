// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hooks that apply the rules to ordinary sockets. They run for the whole
 * system, so each leaves as soon as it can. Only listen and accept may sleep.
 */

#include <linux/btf.h>
#include <linux/ip.h>
#include <net/inet_sock.h>

#include "access.h"
#include "attach.h"
#include "endpoint.h"

#include "kfuncs.h"

enum carrier { LOCAL, TCP, UDP, OTHER };

static __always_inline enum carrier classify(int family, int type, int protocol)
{
	if (family == AF_INET || family == AF_INET6) {
		if (type == SOCK_STREAM && (protocol == IPPROTO_TCP || !protocol ||
					    protocol == IPPROTO_MPTCP || protocol == IPPROTO_SMC))
			return TCP;
		return type == SOCK_DGRAM && (protocol == IPPROTO_UDP || !protocol) ? UDP : OTHER;
	}
	if (family == AF_UNIX || family == AF_NETLINK || family == AF_ALG)
		return LOCAL;
	return family == AF_SMC ? TCP : OTHER;
}

static __always_inline enum carrier kind_of(const struct sock *sk)
{
	if (!sk || sk->sk_kern_sock)
		return LOCAL;
	return classify(sk->sk_family, sk->sk_type, sk->sk_protocol);
}

/* NULL unless the namespace has a policy. */
static __always_inline struct netauth_space *policed(const struct net *net)
{
	struct netauth_space *space = netauth_space_of(net);

	return rcu_access_pointer(space->policy) ? space : NULL;
}

static noinline int check_other(const struct net *net)
{
	static const struct netauth_place nowhere;
	struct netauth_space *space = policed(net);

	return space ? netauth_enforce_caller(space, NETAUTH_RIGHT_OTHER, &nowhere) : 0;
}

static noinline int check_name(const struct sock *sk, enum carrier kind,
			       const struct sockaddr *name, int len, enum netauth_address_use use)
{
	enum netauth_right right = kind == TCP ? NETAUTH_RIGHT_CONNECT_TCP :
						 NETAUTH_RIGHT_CONNECT_UDP;
	struct netauth_space *space = policed(sock_net(sk));
	struct netauth_place place;
	int err;

	if (!space)
		return 0;
	if (kind == OTHER)
		return check_other(sock_net(sk));
	if (use == NETAUTH_TO_BIND)
		right = kind == TCP ? NETAUTH_RIGHT_BIND_TCP : NETAUTH_RIGHT_BIND_UDP;
	err = netauth_place_parse(&place, sk, name, len, use);
	return err ? min(err, 0) : netauth_enforce_caller(space, right, &place);
}

/*
 * The kernel may have chosen this port, which then never came past the hook for
 * bind. If the caller is @binding, by listening, that is a request for port 0.
 */
static int check_chosen_port(struct netauth_space *space, enum netauth_right right,
			     const struct netauth_place *place, bool binding)
{
	struct netauth_request request = { .right = right, .place = *place };
	const struct netauth_ruleset *policy;
	struct netauth_decision decision;

	guard(rcu)();
	policy = netauth_space_policy(space);
	if (!policy)
		return 0;
	netauth_subject_of_caller(&request.subject);
	decision = netauth_decide(policy, &request);
	if (decision.allowed)
		return 0;
	if (!decision.rule || decision.rule->first_port)
		return netauth_deny(space, policy, &request, decision.rule);
	request.place.port = 0;
	return binding ? netauth_enforce(space, &request) : 0;
}

static bool has_service(struct netauth_space *space, u16 port)
{
	const struct netauth_ruleset *policy;

	guard(rcu)();
	policy = netauth_space_policy(space);
	return policy && netauth_policy_service(policy, port);
}

/* MPTCP and SMC keep their address in an inner socket. */
static int read_local(struct netauth_place *place, struct socket *sock)
{
	struct sockaddr_storage name;
	int len;

	if (sk_is_tcp(sock->sk)) {
		netauth_place_local(place, sock->sk);
		return 0;
	}
	len = kernel_getsockname(sock, (struct sockaddr *)&name);
	return len < 0 ? len : netauth_place_parse(place, sock->sk, (struct sockaddr *)&name, len,
						   NETAUTH_TO_BIND);
}

static int check_listener(struct socket *sock, bool binding)
{
	enum carrier kind = kind_of(sock->sk);
	struct netauth_space *space;
	struct netauth_place place;
	int err;

	if (kind != TCP)
		return kind == OTHER ? check_other(sock_net(sock->sk)) : 0;
	space = policed(sock_net(sock->sk));
	if (!space)
		return 0;
	err = read_local(&place, sock);
	if (!err && !(sock->sk->sk_userlocks & SOCK_BINDPORT_LOCK))
		err = check_chosen_port(space, NETAUTH_RIGHT_BIND_TCP, &place, binding);
	err = err ?: netauth_enforce_caller(space, NETAUTH_RIGHT_ACCEPT, &place);
	if (!err && !netauth_is_endpoint(sock) && has_service(space, place.port))
		return -EACCES;
	return err;
}

static noinline int check_receiver(const struct sock *sk)
{
	struct netauth_space *space = netauth_space_of(sock_net(sk));
	const struct netauth_ruleset *policy = netauth_space_policy(space);
	struct netauth_place place;

	if (!policy || !policy->index.shapes[NETAUTH_RIGHT_BIND_UDP])
		return 0;
	netauth_place_local(&place, sk);
	return check_chosen_port(space, NETAUTH_RIGHT_BIND_UDP, &place, false);
}

/*
 * The interface that a connection is to be bound to. A local packet for any other
 * address than loopback's claims to come in on that address's interface.
 */
static int arrival(const struct sk_buff *skb)
{
	bool to_loopback = skb->protocol == htons(ETH_P_IP) ?
			   ipv4_is_loopback(ip_hdr(skb)->daddr) :
			   ipv6_addr_loopback(&ipv6_hdr(skb)->daddr);

	return to_loopback == (skb->skb_iif == LOOPBACK_IFINDEX) ? skb->skb_iif : 0;
}

__bpf_kfunc_start_defs();

__bpf_kfunc int netauth_hook_socket_create(int family, int type, int protocol, int kern)
{
	if (kern)
		return protocol == NETAUTH_PROBE_PROTOCOL ? NETAUTH_PROBE_ERROR : 0;
	if (classify(family, type, protocol) != OTHER)
		return 0;
	return check_other(current->nsproxy->net_ns);
}

__bpf_kfunc int netauth_hook_socket_bind(struct socket *sock, struct sockaddr *address, int len)
{
	enum carrier kind = kind_of(sock->sk);

	return kind == LOCAL ? 0 : check_name(sock->sk, kind, address, len, NETAUTH_TO_BIND);
}

__bpf_kfunc int netauth_hook_socket_connect(struct socket *sock, struct sockaddr *address, int len)
{
	enum carrier kind = kind_of(sock->sk);

	return kind == LOCAL ? 0 : check_name(sock->sk, kind, address, len, NETAUTH_TO_CONNECT);
}

__bpf_kfunc int netauth_hook_socket_listen(struct socket *sock)
{
	return check_listener(sock, true);
}

__bpf_kfunc int netauth_hook_socket_accept(struct socket *sock)
{
	return check_listener(sock, false);
}

__bpf_kfunc int netauth_hook_socket_sendmsg(struct socket *sock, struct msghdr *msg)
{
	enum carrier kind = kind_of(sock->sk);

	if (kind == OTHER)
		return check_other(sock_net(sock->sk));
	if (kind == LOCAL || !msg->msg_name || (kind == TCP && !(msg->msg_flags & MSG_FASTOPEN)))
		return 0;
	return check_name(sock->sk, kind, msg->msg_name, msg->msg_namelen,
			  kind == TCP ? NETAUTH_TO_CONNECT : NETAUTH_TO_SEND);
}

__bpf_kfunc int netauth_hook_socket_recvmsg(struct socket *sock)
{
	enum carrier kind = kind_of(sock->sk);

	if (kind == UDP && !(sock->sk->sk_userlocks & SOCK_BINDPORT_LOCK))
		return check_receiver(sock->sk);
	return kind == OTHER ? check_other(sock_net(sock->sk)) : 0;
}

__bpf_kfunc int netauth_hook_inet_conn_request(const struct sock *sk, struct sk_buff *skb,
					       struct request_sock *req)
{
	const struct socket *sock = READ_ONCE(sk->sk_socket);

	if (sock && netauth_is_endpoint(sock)) {
		inet_rsk(req)->ir_iif = arrival(skb);
		return 0;
	}
	if (sk_is_tcp(sk) && has_service(netauth_space_of(sock_net(sk)), sk->sk_num))
		return -EACCES;
	return 0;
}

__bpf_kfunc int netauth_hook_file_receive(struct file *file)
{
	struct socket *sock = sock_from_file(file);

	if (!sock)
		return 0;
	if (netauth_is_endpoint(sock))
		return netauth_endpoint_check(sock);
	return kind_of(sock->sk) == OTHER ? check_other(sock_net(sock->sk)) : 0;
}

__bpf_kfunc_end_defs();
