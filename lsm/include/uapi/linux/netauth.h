/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The interface of netauth.ko: connections that carry their user's identity.
 *
 *   client                              listener
 *   s = NETAUTH_IOC_SOCKET (CLIENT)     s = NETAUTH_IOC_SOCKET (LISTENER); bind(s); listen(s)
 *   connect(s)                          r = NETAUTH_IOC_PRE_ACCEPT on s; fork(); close(r)
 *                                       worker
 *                                       q = NETAUTH_IOC_SET_NET_USER on r; close(r); close(s)
 *                                       c = NETAUTH_IOC_ACCEPT on q, any number of times
 *
 * An ioctl on /dev/netauth acts on the caller's network namespace. Every
 * structure has the same layout for 32-bit callers; a __u64 that is said to
 * point at something holds an address. Unknown flags and non-zero reserved
 * fields give EINVAL, a bad pointer EFAULT, and an unknown ioctl ENOTTY. Any call
 * may give ENOMEM, and one that returns a descriptor EMFILE or ENFILE.
 *
 * Addresses are 16 bytes, with IPv4 as ::ffff:a.b.c.d and its prefix lengths
 * 96 greater. Ports are in host byte order. Ids are those of the first user
 * namespace, and the administrator has CAP_SYS_ADMIN there.
 */
#ifndef _UAPI_LINUX_NETAUTH_H
#define _UAPI_LINUX_NETAUTH_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Grows by one with each release that adds to this file. */
#define NETAUTH_ABI_VERSION	2

#define NETAUTH_MAX_RULES	50000
#define NETAUTH_MAX_USERS	50000
#define NETAUTH_MAX_HOSTS	50000
#define NETAUTH_MAX_SERVICES	4096
#define NETAUTH_MAX_PROGRAMS	4096
#define NETAUTH_MAX_ANNEX	(1 << 24)
#define NETAUTH_MAX_HOOKS	32

#define NETAUTH_KEY_SIZE	32	/* a public key: Ed25519 for users, WireGuard for hosts */
#define NETAUTH_DIGEST_SIZE	32
#define NETAUTH_REASON_SIZE	96

/*
 * Rights. A request is one right, a subject, an address and a port. The first
 * rule that matches all four decides. If none does, the default is:
 *
 * Right         Checked at                            Address, port      Default
 * BIND_TCP      bind, listen                          local              allow [1]
 * BIND_UDP      bind                                  local              allow
 * ACCEPT        listen, accept, PRE_ACCEPT            the listener's     allow [1]
 * CONNECT_TCP   connect, sendmsg with MSG_FASTOPEN    remote             allow
 * CONNECT_UDP   connect, sendmsg with an address      remote             allow
 * OTHER         making, receiving or using a socket   ::, port 0         allow
 *               of any other protocol [2]; options
 *               that can hold a source route
 * AUTHENTICATE  connect on a CLIENT socket, as well   remote             deny
 *               as CONNECT_TCP; each new policy
 * SET_USER      PRE_ACCEPT, SET_NET_USER; this is     the listener's     deny
 *               the netAuthenticate privilege
 * LOGIN         each handshake, and each new policy;  the client's,      deny
 *               the subject is the remote user [3]    the service's port
 *
 * [1] Deny on the port of a service. There, whatever the rules say, only a
 *     LISTENER socket gets connections.
 * [2] All but TCP, UDP, AF_UNIX, AF_NETLINK and AF_ALG. MPTCP and SMC are TCP.
 * [3] With the registered credentials, and no program.
 *
 * So a port is protected, or a subject confined, by a rule that denies after
 * those that allow. Confining a subject takes a denial of OTHER too. Rules
 * bind root like anyone else.
 *
 * The unspecified address in a request stands for every address: :: for all,
 * 0.0.0.0 for all of IPv4. It matches the rules that contain it, and also
 * every denying rule that contains any address that it stands for.
 *
 * Asking the kernel to choose a local port is a request for port 0. If a rule
 * whose range leaves out 0 denies binding the port that is chosen, the socket
 * can neither accept nor receive.
 */
enum netauth_right {
	NETAUTH_RIGHT_BIND_TCP,
	NETAUTH_RIGHT_BIND_UDP,
	NETAUTH_RIGHT_ACCEPT,
	NETAUTH_RIGHT_CONNECT_TCP,
	NETAUTH_RIGHT_CONNECT_UDP,
	NETAUTH_RIGHT_OTHER,
	NETAUTH_RIGHT_AUTHENTICATE,
	NETAUTH_RIGHT_SET_USER,
	NETAUTH_RIGHT_LOGIN,
	NETAUTH_RIGHT_COUNT
};

#define NETAUTH_ALLOW	1
#define NETAUTH_DENY	2

/* A rule has ANYONE, or one or more of the next three, which must all match. */
#define NETAUTH_MATCH_ANYONE		(1 << 0)
#define NETAUTH_MATCH_USER		(1 << 1)	/* the effective uid */
#define NETAUTH_MATCH_GROUP		(1 << 2)	/* the effective or a supplementary gid */
#define NETAUTH_MATCH_PROGRAM		(1 << 3)	/* the label; see netauth_program */
/* A rule has this, or a prefix length of 1 to 128. */
#define NETAUTH_MATCH_ANY_ADDRESS	(1 << 4)

/* Zero never means "any", and a zeroed rule is refused. Fields that are not matched are zero. */
struct netauth_rule {
	__u32 tag;			/* the loader's, such as a line number */
	__u16 rights;			/* 1 << NETAUTH_RIGHT_*, one or more */
	__u8 verdict;			/* NETAUTH_ALLOW or NETAUTH_DENY */
	__u8 match;			/* NETAUTH_MATCH_* */
	__u32 uid;
	__u32 gid;
	__u32 program;			/* an index into the programs */
	__u16 first_port;		/* inclusive; any port is 0 to 65535 */
	__u16 last_port;
	__u8 address[16];		/* no bit is set beyond the prefix */
	__u8 prefix_len;
	__u8 reserved[7];
};

/*
 * The path is resolved when the policy is loaded, and its file stays pinned. A
 * process that then executes that file in this namespace is labelled with the
 * path, until its next exec. Children inherit the label, and later policies
 * that name the same path honour it. The program runs with AT_SECURE, and
 * tracing it takes CAP_SYS_PTRACE. A path that names no file labels nothing new.
 *
 * There is no label for a script, nor for a process that is being traced,
 * shares its root directory, is in a user namespace, or has a seccomp filter
 * together with no_new_privs.
 */
struct netauth_program {
	__u64 path;			/* points at a string; no two name the same file */
};

#define NETAUTH_SERVICE_LOOPBACK	(1 << 0)	/* may be reached on 127/8 and ::1 */
#define NETAUTH_SERVICE_NO_WEAK_KEYS	(1 << 1)	/* refuses NETAUTH_USER_WEAK */
#define NETAUTH_SERVICE_SHARED		(1 << 2)	/* its workers run as one account */
#define NETAUTH_SERVICE_CONFINED	(1 << 3)	/* its workers keep to file trees */

struct netauth_service {
	__u16 port;			/* not zero, and no two the same */
	__u16 flags;
};

#define NETAUTH_USER_WEAK	(1 << 0)	/* no kernel of ours guards the key */

/*
 * A remote user. An account may have several keys, but a key has one account.
 *
 * An entry with a port has zeros for its key, and is the account of the SHARED
 * service there. Such a service admits nobody while it has no entry.
 */
struct netauth_user {
	__u8 key[NETAUTH_KEY_SIZE];
	__u64 expires;			/* seconds since 1970, or zero for never */
	__u32 uid;			/* given to NETAUTH_IOC_ADD_CREDENTIALS before */
	__u16 flags;
	__u16 port;
};

/* A peer of the tunnel, once for each of its allowed prefixes. Prefixes may not overlap. */
struct netauth_host {
	__u8 key[NETAUTH_KEY_SIZE];
	__u8 address[16];
	__u8 prefix_len;		/* 1 to 128 */
	__u8 reserved[7];
};

/*
 * The annex is the loader's own, except that the file trees of CONFINED services
 * are read from it. It then has 16 bytes, and after them records, each padded to
 * a multiple of four bytes. Other kinds are passed over, and a malformed record
 * ends the list.
 *
 * A tree is an absolute path, which may have one "%u" for the account's name, or
 * else "~" for its home and a path below that. From that part on, symbolic links
 * are not followed. A tree that is missing when a worker starts grants nothing.
 */
#define NETAUTH_ANNEX_START	16

#define NETAUTH_RECORD_READ	2	/* a tree; the number is the service's port */
#define NETAUTH_RECORD_EXECUTE	3	/* these two allow reading as well */
#define NETAUTH_RECORD_WRITE	4
#define NETAUTH_RECORD_ACCOUNT	11	/* "NAME:HOME:SHELL"; the number is the uid */

struct netauth_record {
	__u32 kind;
	__u32 number;
	__u32 size;			/* of the text, with its NUL */
	char text[];
};

struct netauth_table {
	__u64 entries;			/* points at an array */
	__u32 count;
	__u32 reserved;
};

/* Log what the rules deny, and allow it. SET_USER, the handshake and the tunnel still bind. */
#define NETAUTH_POLICY_PERMISSIVE	(1 << 0)
/* Do not apply it: keep it on this open file, for NETAUTH_QUERY_TRIAL. Needs no hooks. */
#define NETAUTH_POLICY_TRIAL		(1 << 1)

#define NETAUTH_MIN_MS	100
#define NETAUTH_MAX_MS	86400000

struct netauth_policy {
	__u32 version;			/* NETAUTH_ABI_VERSION, or an earlier one */
	__u32 flags;
	__u32 handshake_ms;		/* the time that a handshake may take; suggested: 10 s */
	__u32 reauth_ms;		/* clients sign again this often; 60 s */
	__u32 grace_ms;			/* and are cut off when they are this late; 30 s */
	__u32 reserved;
	char tunnel[16];		/* the WireGuard interface; empty for loopback only */
	__u8 host_key[NETAUTH_KEY_SIZE];	/* its public key */
	__u8 digest[NETAUTH_DIGEST_SIZE];	/* the loader's; NETAUTH_IOC_STATUS repeats it */
	struct netauth_table rules;
	struct netauth_table programs;
	struct netauth_table services;
	struct netauth_table users;
	struct netauth_table hosts;
	struct netauth_table annex;	/* bytes, for NETAUTH_IOC_ANNEX */
	char reason[NETAUTH_REASON_SIZE];	/* out: why it was refused, or empty */
};

struct netauth_hooks {
	__u32 count;
	__s32 links[NETAUTH_MAX_HOOKS];	/* descriptors of BPF links, in any order */
};

#define NETAUTH_STATUS_HOOKS		(1 << 0)	/* attached, and seen to deny */
#define NETAUTH_STATUS_POLICY		(1 << 1)
#define NETAUTH_STATUS_PERMISSIVE	(1 << 2)
#define NETAUTH_STATUS_TUNNEL		(1 << 3)	/* it exists, is WireGuard, and is up */

enum netauth_counter {
	/* What exists now. */
	NETAUTH_COUNT_LISTENERS,
	NETAUTH_COUNT_SOCKETS,		/* all others: in a handshake, queued or open */
	NETAUTH_COUNT_QUEUES,		/* users who wait, reservations and workers */
	NETAUTH_COUNT_SESSIONS,		/* as a server */
	NETAUTH_COUNT_TICKETS,		/* as a client */
	/* What has happened, as a server. */
	NETAUTH_COUNT_SIGNED,
	NETAUTH_COUNT_FAST,
	NETAUTH_COUNT_RENEWED,
	NETAUTH_COUNT_REFUSED,
	/* What has happened, as either. */
	NETAUTH_COUNT_CUT,		/* connections */
	NETAUTH_COUNT_DENIED,		/* requests, in permissive mode too */
	NETAUTH_COUNTERS
};

struct netauth_status {
	__u32 flags;
	__u32 rules, services, users, hosts;
	__u32 reauth_ms;
	__u8 digest[NETAUTH_DIGEST_SIZE];
	__u64 counters[16];		/* by enum netauth_counter */
};

#define NETAUTH_QUERY_SELF	(1 << 0)	/* the caller is the subject */
#define NETAUTH_QUERY_TRIAL	(1 << 1)

#define NETAUTH_NO_RULE		0xffffffffU

struct netauth_query {
	__u32 flags;
	__u16 right;			/* enum netauth_right */
	__u16 port;
	__u8 address[16];
	__u32 uid;			/* these four are ignored with NETAUTH_QUERY_SELF */
	__u32 group_count;
	__u64 groups;			/* points at __u32 gids, the primary one included */
	__u64 program;			/* points at a path as the policy has it, or zero */
	__u32 verdict;			/* out: as if the policy were not permissive */
	__u32 rule;			/* out: its index, or NETAUTH_NO_RULE for the default */
	__u32 tag;			/* out: its tag, or zero */
	__u32 reserved;
};

/* For each call that returns a descriptor. */
#define NETAUTH_FD_CLOEXEC		(1 << 0)
#define NETAUTH_FD_NONBLOCK		(1 << 1)
/* For NETAUTH_IOC_SOCKET, with one of the first two. */
#define NETAUTH_SOCKET_CLIENT		(1 << 2)
#define NETAUTH_SOCKET_LISTENER		(1 << 3)
#define NETAUTH_SOCKET_PER_CONNECTION	(1 << 4)	/* a listener reserves each one alone */

/* A listener's last two fields are zero. */
struct netauth_socket {
	__u32 flags;
	__u32 family;			/* AF_INET or AF_INET6 */
	__s32 ncr_fd;			/* a client's open /dev/ncr, which it may then close */
	__u32 key;			/* the handle there of its key, of purpose netauth */
};

struct netauth_accept {
	__u32 flags;			/* NETAUTH_FD_* */
	__u32 uid;			/* out: the authenticated user */
};

#define NETAUTH_IOC_TYPE	0xe7

/* On /dev/netauth, which is open to every user. */

/* Returns NETAUTH_ABI_VERSION. */
#define NETAUTH_IOC_VERSION		_IO(NETAUTH_IOC_TYPE, 0x00)

#define NETAUTH_IOC_STATUS		_IOR(NETAUTH_IOC_TYPE, 0x01, struct netauth_status)

/*
 * Takes a link for each program of hooks.bpf.o. The module checks that none is
 * missing, makes a request that a hook must deny, and then keeps the links
 * itself: nothing needs pinning, and the caller may close them and exit. One
 * set serves every namespace.
 *   EPERM       the caller is not the administrator
 *   EEXIST      hooks are active already
 *   EBADF       a descriptor is not a BPF link
 *   ENOLINK     the links are not exactly this module's hooks
 *   EOPNOTSUPP  the hooks do not run: "bpf" is not in /sys/kernel/security/lsm
 */
#define NETAUTH_IOC_ATTACH		_IOW(NETAUTH_IOC_TYPE, 0x02, struct netauth_hooks)

/*
 * Drops the links. The module can be removed a moment later.
 *   EPERM       the caller is not the administrator
 *   EBUSY       some namespace has a policy
 */
#define NETAUTH_IOC_DETACH		_IO(NETAUTH_IOC_TYPE, 0x03)

/*
 * Records the caller's real uid, real gid and supplementary groups on this open
 * file, for later policies loaded through it. A helper that inherits the file
 * calls setgroups(), setresgid(g, g, 0), setresuid(u, u, 0), this, and
 * setresuid(0, 0, 0), for each user.
 *   EPERM       the administrator did not open the file, or the caller is in a user namespace
 *   EINVAL      the uid, the gid or a group is 0
 */
#define NETAUTH_IOC_ADD_CREDENTIALS	_IO(NETAUTH_IOC_TYPE, 0x04)

/*
 * Replaces the policy at once, or changes nothing. Before it returns, the
 * authenticated connections that the new one would refuse are cut, and the
 * workers of users who have no session left are killed. This is how a user is
 * revoked or an account disabled.
 *   EPERM            the caller is not the administrator
 *   ENOLINK          the hooks are not active
 *   EPROTONOSUPPORT  the version is unknown
 *   E2BIG            a table is above its limit
 *   EINVAL           a field is malformed, or an entry repeats or overlaps another
 *   ESRCH            a user's credentials were not added; a trial needs none
 *   ELOOP, ...       a program's path fails for another reason than a missing file
 */
#define NETAUTH_IOC_LOAD		_IOWR(NETAUTH_IOC_TYPE, 0x05, struct netauth_policy)

/*
 * Removes the policy, if there is one, which cuts every authenticated connection.
 *   EPERM       the caller is not the administrator
 */
#define NETAUTH_IOC_UNLOAD		_IO(NETAUTH_IOC_TYPE, 0x06)

/*
 * Says which rule decides a request, by the code that enforces it. Logs nothing.
 *   EPERM       only the administrator may ask about others
 *   ENOPKG      there is no policy
 *   E2BIG       there are more than NGROUPS_MAX groups
 */
#define NETAUTH_IOC_QUERY		_IOWR(NETAUTH_IOC_TYPE, 0x07, struct netauth_query)

/*
 * Returns a new TCP socket that belongs to the caller's effective uid. To any
 * other, root too, its calls give EACCES, and SCM_RIGHTS does not deliver it.
 * TCP_ULP, IPV6_ADDRFORM and MSG_FASTOPEN give EOPNOTSUPP. So does SO_RCVLOWAT
 * on a LISTENER; on a CLIENT it gives ENOTCONN until the user is authenticated.
 *   ENOLINK       the hooks are not active
 *   ENOPKG        there is no policy
 *   EAFNOSUPPORT  the family is unknown
 *   EBADF         ncr_fd is not an open /dev/ncr
 *   ESTALE        the handle is not open there
 *   EACCES        the key is another user's
 *   EPERM         the key's purpose is not netauth
 *   EKEYEXPIRED   the key's token is away
 *
 * connect(2) on a CLIENT is the paper's connect_by_user, and returns once the
 * user is authenticated. With O_NONBLOCK it gives EINPROGRESS: wait for POLLOUT
 * and read SO_ERROR. Until then reads and writes give ENOTCONN. A socket
 * connects once. Beside TCP's errors:
 *   EDQUOT        the user has tickets for too many servers
 *   EACCES        the policy denies CONNECT_TCP or AUTHENTICATE
 *   ENOPKG        there is no policy
 *   ENETDOWN      the tunnel is missing or down, or is not WireGuard
 *   EHOSTUNREACH  the address is neither a host of the policy, reached through
 *                 the tunnel, nor loopback with the port of a LOOPBACK service
 *   ECONNRESET    the server hung up before its challenge
 *   EKEYREJECTED  the server hung up after our proof: it refuses this user
 *   EKEYEXPIRED   the key's token is away
 *   EPROTO        the server speaks another protocol, or another version
 *   ETIMEDOUT     handshake_ms has passed
 * Reads and writes on a connection that this host has cut give ECONNABORTED.
 * Its peer sees a reset.
 *
 * On a LISTENER, accept(2) gives EOPNOTSUPP, and listen(2) may give:
 *   EACCES         the policy denies BIND_TCP or ACCEPT
 *   EADDRNOTAVAIL  the socket is not bound to the port of a service
 */
#define NETAUTH_IOC_SOCKET		_IOW(NETAUTH_IOC_TYPE, 0x08, struct netauth_socket)

/*
 * Returns the size of the policy's annex, and copies it out if it fits. Every
 * user may read it.
 *   ENOPKG      there is no policy
 */
#define NETAUTH_IOC_ANNEX		_IOW(NETAUTH_IOC_TYPE, 0x09, struct netauth_table)

/*
 * On a LISTENER. Waits for an authenticated user who has neither a worker nor a
 * reservation, or with PER_CONNECTION for any connection, and returns a
 * reservation. POLLIN says that one is ready. Any number of processes may wait.
 *
 * When the last copy of a reservation or a queue is closed, the connections
 * that wait there are offered again. One that three reservations in a row have
 * left, with nothing accepted, is reset.
 *   EAGAIN      none is ready, and the listener is O_NONBLOCK
 *   EINTR       a signal came
 *   EINVAL      the socket is not listening
 *   EACCES      the socket is another user's, or the policy denies ACCEPT or SET_USER
 *   EPERM       the caller is a worker, or descends from one
 */
#define NETAUTH_IOC_PRE_ACCEPT		_IOWR(NETAUTH_IOC_TYPE, 0x10, struct netauth_accept)

/*
 * On a reservation, which it uses up. The caller takes the user's registered
 * ids and groups, loses its capabilities and keyrings, keeps its sandbox, and
 * gets the user's queue. It and all its descendants are killed when the user's
 * last session with the service ends, whether refused or just left idle.
 *
 * The user becomes its login uid. For a SHARED service the ids and groups are
 * those of the shared account, which owns the queue and its connections. For a
 * CONFINED one it also gets no_new_privs, and other files than its trees', or
 * other processes than its own, are refused to it. If a tree cannot be looked
 * up, the call fails with that error or EINTR, after the change of user.
 *   EPERM        the caller is neither the process that reserved nor its child,
 *                is or descends from a worker, or is in a user namespace
 *   EACCES       the listener is another user's, or the policy denies SET_USER
 *   EALREADY     the reservation is used up
 *   EBUSY        the caller is traced, or shares its memory, files or root directory
 *   EKEYREVOKED  the user is no longer authenticated
 *   ESHUTDOWN    the listener is closed
 */
#define NETAUTH_IOC_SET_NET_USER	_IOWR(NETAUTH_IOC_TYPE, 0x11, struct netauth_accept)

/*
 * On a queue: the paper's accept_by_user. Returns the user's next connection,
 * which belongs to that user as a CLIENT does, and has TCP_NODELAY. POLLIN says
 * that one is ready, and POLLHUP that none will come. The connection is charged
 * to the caller's memory cgroup.
 *   ENOMEM      there is no room for it there, and it has been reset
 *   EAGAIN      none is ready, and the queue is O_NONBLOCK
 *   EINTR       a signal came
 *   EACCES      the caller is not that user
 *   ESHUTDOWN   none will come: the listener is closed, the user is no longer
 *               authenticated, or the one connection of PER_CONNECTION is taken
 */
#define NETAUTH_IOC_ACCEPT		_IOWR(NETAUTH_IOC_TYPE, 0x12, struct netauth_accept)

/* The protocol's version 1. Documentation/netauth-protocol.md explains it. */

#define NETAUTH_PROOF_TAG	"netauth proof v1"
#define NETAUTH_NONCE_SIZE	32
#define NETAUTH_SIGNATURE_SIZE	64

enum netauth_message {
	NETAUTH_MSG_CHALLENGE = 1,
	NETAUTH_MSG_SIGNED,
	NETAUTH_MSG_FAST,
	NETAUTH_MSG_RENEW,
	NETAUTH_MSG_WELCOME,
	NETAUTH_MSG_SIGN_AGAIN,
};

/* What a user's key signs, and the audit log keeps. */
struct netauth_text {
	char tag[16];			/* NETAUTH_PROOF_TAG, with no NUL */
	__be32 type;			/* NETAUTH_MSG_SIGNED, _FAST or _RENEW */
	__be16 client_port;
	__be16 server_port;
	__u8 client_address[16];
	__u8 server_address[16];
	__u8 client_host[NETAUTH_KEY_SIZE];
	__u8 server_host[NETAUTH_KEY_SIZE];
	__u8 user_key[NETAUTH_KEY_SIZE];
	__u8 client_nonce[NETAUTH_NONCE_SIZE];
	__u8 server_nonce[NETAUTH_NONCE_SIZE];
	__u8 share[NETAUTH_KEY_SIZE];
};

#endif /* _UAPI_LINUX_NETAUTH_H */
