// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hooks that apply the rules to ordinary sockets. They run for the whole
 * system, so each leaves as soon as it can. Listen and accept may sleep, and the
 * others run under RCU.
 */

#include <linux/ip.h>
#include <net/inet_sock.h>

#include "attach.h"
#include "core/access.h"
#include "core/internals.h"
#include "hooks.h"
#include "socket/endpoint.h"

enum carrier { LOCAL, TCP, UDP, OTHER };

static __always_inline enum carrier classify_socket(int family, int type, int protocol)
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
	return classify_socket(sk->sk_family, sk->sk_type, sk->sk_protocol);
}

static noinline int check_other(const struct net *net)
{
	static const struct netauth_place nowhere;

	return netauth_enforce_caller(netauth_ns_of(net), NETAUTH_RIGHT_OTHER, &nowhere);
}

static __always_inline const struct netauth_ruleset *policy_of(const struct sock *sk)
{
	return rcu_dereference(netauth_ns_of_rcu(sock_net(sk))->policy);
}

static __always_inline bool passes_filter(const struct netauth_ruleset *policy,
					  enum netauth_right right, u16 port)
{
	return netauth_filter_passes(&policy->filters[right], port, current_euid());
}

static __always_inline int enforce_right(const struct sock *sk,
					 const struct netauth_ruleset *policy,
					 struct netauth_request *request)
{
	struct netauth_decision decision;

	netauth_subject_of_caller(&request->subject, policy->head.programs.count);
	decision = netauth_decide(policy, request);
	if (decision.allowed)
		return 0;
	return netauth_deny(netauth_ns_of(sock_net(sk)), policy, request, decision.rule);
}

static noinline int enforce_name(const struct sock *sk, const struct sockaddr *name, int len,
				 const struct netauth_ruleset *policy, enum netauth_right right,
				 enum netauth_address_use use)
{
	struct netauth_request request = { .right = right };
	int err = netauth_place_parse(&request.place, sk, name, len, use);

	return err ? min(err, 0) : enforce_right(sk, policy, &request);
}

static __always_inline int check_name(const struct sock *sk, const struct sockaddr *name, int len,
				      enum netauth_right right, enum netauth_address_use use)
{
	const struct netauth_ruleset *policy = policy_of(sk);
	int port = netauth_port_of(name, len);

	if (!policy || (port >= 0 && passes_filter(policy, right, port)))
		return 0;
	return enforce_name(sk, name, len, policy, right, use);
}

/*
 * The kernel may have chosen this port, which then never came past the hook for
 * bind. If the caller is @binding, by listening, that is a request for port 0.
 */
static int check_chosen_port(const struct sock *sk, const struct netauth_ruleset *policy,
			     struct netauth_request request, bool binding)
{
	struct netauth_decision decision;

	netauth_subject_of_caller(&request.subject, true);
	decision = netauth_decide(policy, &request);
	if (decision.allowed)
		return 0;
	if (!decision.rule || decision.rule->first_port)
		return netauth_deny(netauth_ns_of(sock_net(sk)), policy, &request,
				    decision.rule);
	request.place.port = 0;
	return binding ? enforce_right(sk, policy, &request) : 0;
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

static noinline int enforce_listener(struct socket *sock, bool binding)
{
	struct netauth_request request = { .right = NETAUTH_RIGHT_BIND_TCP };
	const struct netauth_ruleset *policy;
	const struct sock *sk = sock->sk;
	int err = read_local(&request.place, sock);

	guard(rcu)();
	policy = policy_of(sk);
	if (!policy)
		return 0;
	if (!err && !(sk->sk_userlocks & SOCK_BINDPORT_LOCK))
		err = check_chosen_port(sk, policy, request, binding);
	request.right = NETAUTH_RIGHT_ACCEPT;
	err = err ?: enforce_right(sk, policy, &request);
	if (!err && !netauth_is_endpoint(sock) &&
	    netauth_policy_service(policy, request.place.port))
		return -EACCES;
	return err;
}

static __always_inline bool listener_passes(const struct sock *sk)
{
	const struct netauth_ruleset *policy;
	u16 port = READ_ONCE(sk->sk_num);

	guard(rcu)();
	policy = policy_of(sk);
	return !policy || (sk_is_tcp(sk) && passes_filter(policy, NETAUTH_RIGHT_ACCEPT, port) &&
			   (sk->sk_userlocks & SOCK_BINDPORT_LOCK ||
			    passes_filter(policy, NETAUTH_RIGHT_BIND_TCP, port)));
}

static __always_inline int check_listener(struct socket *sock, bool binding)
{
	enum carrier kind = kind_of(sock->sk);

	if (kind != TCP)
		return kind == OTHER ? check_other(sock_net(sock->sk)) : 0;
	return listener_passes(sock->sk) ? 0 : enforce_listener(sock, binding);
}

static noinline int enforce_receiver(const struct sock *sk, const struct netauth_ruleset *policy)
{
	struct netauth_request request = { .right = NETAUTH_RIGHT_BIND_UDP };

	netauth_place_local(&request.place, sk);
	return check_chosen_port(sk, policy, request, false);
}

static __always_inline int check_receiver(const struct sock *sk)
{
	const struct netauth_ruleset *policy = policy_of(sk);

	if (!policy || passes_filter(policy, NETAUTH_RIGHT_BIND_UDP, READ_ONCE(sk->sk_num)))
		return 0;
	return enforce_receiver(sk, policy);
}

/*
 * A source route sends a packet to another address than the one that was checked.
 * These options are one, or can hold one. IP_RETOPTS is a control message's name
 * for IP_OPTIONS.
 */
static bool may_reroute(int level, int name, bool in_message)
{
	if (level == SOL_IP)
		return name == (in_message ? IP_RETOPTS : IP_OPTIONS);
	return level == SOL_IPV6 && (name == IPV6_RTHDR || name == IPV6_2292RTHDR ||
				     name == IPV6_2292PKTOPTIONS || name == IPV6_FLOWLABEL_MGR);
}

static bool kernel_allows_ipv4_route(const struct sock *sk)
{
	return !netauth_routes_need_capability ||
	       ns_capable_noaudit(sock_net(sk)->user_ns, CAP_NET_RAW);
}

/* sendmsg(2) has copied the control messages. UDP itself refuses one that is malformed. */
static bool carries_route(struct msghdr *msg)
{
	struct cmsghdr *cmsg;

	if (WARN_ON_ONCE(msg->msg_controllen && msg->msg_control_is_user))
		return true;
	for_each_cmsghdr(cmsg, msg) {
		if (!CMSG_OK(msg, cmsg))
			break;
		if (may_reroute(cmsg->cmsg_level, cmsg->cmsg_type, true))
			return true;
	}
	return false;
}

/*
 * sendmmsg(2) shows no LSM a message with the same address as the one before, and
 * that may carry a route. It does no harm if every address is allowed anyway.
 */
static bool may_hide_route(const struct sock *sk, const struct netauth_ruleset *policy,
			   const struct msghdr *msg)
{
	struct netauth_request request = { .right = NETAUTH_RIGHT_CONNECT_UDP };

	if (!(msg->msg_flags & MSG_BATCH) || !msg->msg_name)
		return false;
	if (netauth_place_parse(&request.place, sk, msg->msg_name, msg->msg_namelen,
				NETAUTH_TO_SEND))
		return true;
	if (!ipv6_addr_v4mapped(&request.place.address))
		request.place.address = in6addr_any;
	else if (kernel_allows_ipv4_route(sk))
		ipv6_addr_set_v4mapped(htonl(INADDR_ANY), &request.place.address);
	else
		return false;
	netauth_subject_of_caller(&request.subject, true);
	return !netauth_decide(policy, &request).allowed;
}

static noinline int check_route(const struct sock *sk, struct msghdr *msg)
{
	const struct netauth_ruleset *policy = policy_of(sk);

	if (policy && (carries_route(msg) || may_hide_route(sk, policy, msg)))
		return check_other(sock_net(sk));
	return 0;
}

static __always_inline int check_datagram(const struct sock *sk, struct msghdr *msg)
{
	int err = msg->msg_controllen || msg->msg_flags & MSG_BATCH ? check_route(sk, msg) : 0;

	if (err || !msg->msg_name)
		return err;
	return check_name(sk, msg->msg_name, msg->msg_namelen, NETAUTH_RIGHT_CONNECT_UDP,
			  NETAUTH_TO_SEND);
}

/*
 * The interface that a connection is to be bound to. A local packet for any other
 * address than loopback's claims to come in on that address's interface.
 */
static int arrival_place(const struct sk_buff *skb)
{
	bool to_loopback = skb->protocol == htons(ETH_P_IP) ?
			   ipv4_is_loopback(ip_hdr(skb)->daddr) :
			   ipv6_addr_loopback(&ipv6_hdr(skb)->daddr);

	return to_loopback == (skb->skb_iif == LOOPBACK_IFINDEX) ? skb->skb_iif : 0;
}

int netauth_hook_socket_create(int family, int type, int protocol, int kern)
{
	if (kern)
		return protocol == NETAUTH_PROBE_PROTOCOL ? NETAUTH_PROBE_ERROR : 0;
	if (classify_socket(family, type, protocol) != OTHER)
		return 0;
	return check_other(current->nsproxy->net_ns);
}

int netauth_hook_socket_bind(struct socket *sock, struct sockaddr *address, int len)
{
	enum carrier kind = kind_of(sock->sk);

	if (kind == TCP)
		return check_name(sock->sk, address, len, NETAUTH_RIGHT_BIND_TCP, NETAUTH_TO_BIND);
	if (kind == UDP)
		return check_name(sock->sk, address, len, NETAUTH_RIGHT_BIND_UDP, NETAUTH_TO_BIND);
	return kind == OTHER ? check_other(sock_net(sock->sk)) : 0;
}

int netauth_hook_socket_connect(struct socket *sock, struct sockaddr *address, int len)
{
	enum carrier kind = kind_of(sock->sk);

	if (kind != TCP && kind != UDP)
		return kind == OTHER ? check_other(sock_net(sock->sk)) : 0;
	return check_name(sock->sk, address, len,
			  kind == TCP ? NETAUTH_RIGHT_CONNECT_TCP : NETAUTH_RIGHT_CONNECT_UDP,
			  NETAUTH_TO_CONNECT);
}

int netauth_hook_socket_listen(struct socket *sock)
{
	return check_listener(sock, true);
}

int netauth_hook_socket_accept(struct socket *sock)
{
	return check_listener(sock, false);
}

int netauth_hook_socket_sendmsg(struct socket *sock, struct msghdr *msg)
{
	enum carrier kind = kind_of(sock->sk);

	if (kind == UDP)
		return check_datagram(sock->sk, msg);
	if (kind == TCP && msg->msg_name && msg->msg_flags & MSG_FASTOPEN)
		return check_name(sock->sk, msg->msg_name, msg->msg_namelen,
				  NETAUTH_RIGHT_CONNECT_TCP, NETAUTH_TO_CONNECT);
	return kind == OTHER ? check_other(sock_net(sock->sk)) : 0;
}

int netauth_hook_socket_recvmsg(struct socket *sock)
{
	enum carrier kind = kind_of(sock->sk);

	if (kind == UDP && !(sock->sk->sk_userlocks & SOCK_BINDPORT_LOCK))
		return check_receiver(sock->sk);
	return kind == OTHER ? check_other(sock_net(sock->sk)) : 0;
}

int netauth_hook_socket_setsockopt(struct socket *sock, int level, int name)
{
	if (!may_reroute(level, name, false) || kind_of(sock->sk) == LOCAL)
		return 0;
	return check_other(sock_net(sock->sk));
}

int netauth_hook_inet_conn_request(const struct sock *sk, struct sk_buff *skb,
				   struct request_sock *req)
{
	const struct socket *sock = READ_ONCE(sk->sk_socket);
	const struct netauth_ruleset *policy = policy_of(sk);

	if (sock && netauth_is_endpoint(sock)) {
		inet_rsk(req)->ir_iif = arrival_place(skb);
		return 0;
	}
	if (policy && sk_is_tcp(sk) && netauth_policy_service(policy, sk->sk_num))
		return -EACCES;
	return 0;
}

int netauth_hook_file_receive(struct file *file)
{
	struct socket *sock = sock_from_file(file);

	if (!sock)
		return 0;
	if (netauth_is_endpoint(sock))
		return netauth_endpoint_check(sock);
	return kind_of(sock->sk) == OTHER ? check_other(sock_net(sock->sk)) : 0;
}
