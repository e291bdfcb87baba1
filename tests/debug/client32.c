// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A 32-bit program that calls all three modules as their headers describe them. Standard input
 * holds a struct order. It prints "name number" for each result, for test_32_bit.py.
 */
#include <asm/unistd.h>
#include <linux/in.h>
#include <linux/ncr.h>
#include <linux/netauth.h>
#include <linux/netlink.h>
#include <linux/zia.h>
#include <stdint.h>

_Static_assert(sizeof(void *) == 4, "this must be compiled for 32 bits");

#define AF_INET		2
#define PORT		7000
#define POINTER(p)	((__u64)(uintptr_t)(p))
#define BUFFER(p, size)	(&(struct ncr_buffer){ POINTER(p), size })
#define TABLE(p, n)	((struct netauth_table){ .entries = POINTER(p), .count = (n) })

static struct order {
	__u32 part;			/* an index into parts[] */
	__s32 fd;			/* what that part works on */
	struct zia_rekey_begin key;	/* the other parts use its key_fd and key_handle */
} order;

static struct {
	struct ncr_call head;
	__u8 attrs[256];
} request;
static char reason[NCR_REASON_SIZE];

static long call(long number, long a, uintptr_t b, long c)
{
#ifdef __arm__
	register long r7 __asm__("r7") = number, r0 __asm__("r0") = a;
	register long r1 __asm__("r1") = b, r2 __asm__("r2") = c;

	__asm__ volatile("svc 0" : "+r" (r0) : "r" (r7), "r" (r1), "r" (r2) : "memory");
	return r0;
#else
	__asm__ volatile("int $0x80" : "+a" (number) : "b" (a), "c" (b), "d" (c) : "memory");
	return number;
#endif
}

static long control(long fd, unsigned int number, const void *argument)
{
	return call(__NR_ioctl, fd, number, (long)argument);
}

static long say(const char *name, long value)
{
	char line[64], digits[12];
	int length = 0, count = 0;

	while (*name)
		line[length++] = *name++;
	line[length++] = ' ';
	if (value < 0)
		line[length++] = '-';
	for (long rest = value < 0 ? -value : value; rest || !count; rest /= 10)
		digits[count++] = '0' + rest % 10;
	while (count)
		line[length++] = digits[--count];
	line[length++] = '\n';
	call(__NR_write, 1, (uintptr_t)line, length);
	return value;
}

static void put(__u16 type, const void *value, __u16 size)
{
	struct nlattr *attr = (void *)(request.attrs + request.head.size);

	*attr = (struct nlattr){ NLA_HDRLEN + size, type };
	for (int i = 0; i < size; i++)
		((__u8 *)(attr + 1))[i] = ((const __u8 *)value)[i];
	request.head.size += NLA_ALIGN(attr->nla_len);
}

static void put_u32(__u16 type, __u32 value)
{
	put(type, &value, sizeof(value));
}

static long submit(long fd, unsigned int number)
{
	long result;

	request.head.size += sizeof(request.head);
	request.head.reason = POINTER(reason);
	result = control(fd, number, &request);
	request.head.size = 0;
	return result;
}

/* The long message goes through pinned pages, and the sealed key through copies. */
static void use_ncr(void)
{
	static __u8 text[3 * 4096], sealed[1024], zeros[16];
	long key, size, fd;

	say("version", control(order.fd, NCRIO_VERSION, 0));
	for (unsigned int nr = _IOC_NR(NCRIO_STATUS); nr <= _IOC_NR(NCRIO_KEY_USAGE); nr++)
		say("empty", submit(order.fd, NCR_IOC(nr)));
	say("reason", reason[0] != 0);

	put_u32(NCR_ATTR_KEY, order.key.key_handle);
	put(NCR_ATTR_OUTPUT, BUFFER(sealed, sizeof(sealed)), sizeof(struct ncr_buffer));
	size = submit(order.fd, NCRIO_KEY_STORAGE_WRAP);
	put(NCR_ATTR_INPUT, BUFFER(sealed, size), sizeof(struct ncr_buffer));
	key = submit(order.fd, NCRIO_KEY_STORAGE_UNWRAP);

	fd = control(order.fd, NCRIO_CLONE, 0);
	put_u32(NCR_ATTR_KEY, key);
	put_u32(NCR_ATTR_OPERATION, NCR_OP_ENCRYPT);
	put_u32(NCR_ATTR_ALGORITHM, NCR_ALG_AES_CBC);
	put(NCR_ATTR_IV, zeros, sizeof(zeros));
	put(NCR_ATTR_INPUT, BUFFER(text, sizeof(text)), sizeof(struct ncr_buffer));
	put(NCR_ATTR_OUTPUT, BUFFER(text, sizeof(text)), sizeof(struct ncr_buffer));
	say("encrypted", submit(fd, NCRIO_SESSION_ONCE));
	for (unsigned int i = sizeof(text) - 16; i < sizeof(text); i++)
		say("last-block", text[i]);
}

static void use_zia(void)
{
	static struct zia_rekey_entry entry = { "file" };
	static struct zia_directory_info info;
	static struct zia_status status;
	static char names[512];

	say("version", control(order.fd, ZIA_IOC_VERSION, 0));
	say("lock", control(order.fd, ZIA_IOC_SCREEN_LOCK, &(__u32){ 1 }));
	say("begin", control(order.fd, ZIA_IOC_REKEY_BEGIN, &order.key));
	say("directory", control(order.fd, ZIA_IOC_DIRECTORY, &info));
	say("next-size", info.next.size);
	say("entry", control(order.fd, ZIA_IOC_REKEY_ENTRY, &entry));
	say("finish", control(order.fd, ZIA_IOC_REKEY_FINISH, 0));
	say("status", control(order.fd, ZIA_IOC_STATUS, &status));
	say("locked", status.flags & ZIA_STATUS_SCREEN_LOCKED);
	say("sets", status.sets);
	/* The old call, whose positions have 32 bits. */
	say("listed", call(__NR_getdents, order.fd, (uintptr_t)names, sizeof(names)));
}

static void load_policy(void)
{
	static struct netauth_rule rules[2];
	static struct netauth_policy policy = {
		.version = NETAUTH_ABI_VERSION,
		.handshake_ms = 1000, .reauth_ms = 1000, .grace_ms = 1000,
	};
	static struct netauth_query query = { .right = NETAUTH_RIGHT_BIND_TCP, .group_count = 1 };
	static struct netauth_hooks hooks;
	static struct netauth_status status;
	static const __u32 group = 77;
	char annex[8] = "";

	for (int i = 0; i < 2; i++) {
		rules[i].tag = 100 + i;
		rules[i].rights = 1 << NETAUTH_RIGHT_BIND_TCP;
		rules[i].verdict = NETAUTH_ALLOW;
		rules[i].match = NETAUTH_MATCH_GROUP | NETAUTH_MATCH_ANY_ADDRESS;
		rules[i].gid = group - 1 + i;
		rules[i].last_port = 65535;
	}
	policy.rules = TABLE(rules, 2);
	policy.annex = TABLE("annex", 5);
	query.groups = POINTER(&group);

	say("version", control(order.fd, NETAUTH_IOC_VERSION, 0));
	say("attach", control(order.fd, NETAUTH_IOC_ATTACH, &hooks));
	say("credentials", control(order.fd, NETAUTH_IOC_ADD_CREDENTIALS, 0));
	say("load", control(order.fd, NETAUTH_IOC_LOAD, &policy));
	say("status", control(order.fd, NETAUTH_IOC_STATUS, &status));
	say("rules", status.rules);
	say("query", control(order.fd, NETAUTH_IOC_QUERY, &query));
	say("tag", query.tag);
	say("annex", control(order.fd, NETAUTH_IOC_ANNEX, &TABLE(annex, sizeof(annex))));
	say("annex-end", annex[4]);
	say("detach", control(order.fd, NETAUTH_IOC_DETACH, 0));
	say("unload", control(order.fd, NETAUTH_IOC_UNLOAD, 0));
}

/* The descriptor is a listener. */
static void serve(void)
{
	struct netauth_accept accept = { 0 };
	long fd = control(order.fd, NETAUTH_IOC_PRE_ACCEPT, &accept);

	say("waiting", accept.uid);
	fd = control(control(fd, NETAUTH_IOC_SET_NET_USER, &accept), NETAUTH_IOC_ACCEPT, &accept);
	say("uid", call(__NR_getuid32, 0, 0, 0));
	say("sent", call(__NR_write, fd, (uintptr_t)"hello", 5));
}

static void log_in(void)
{
	static const struct sockaddr_in server = {
		AF_INET, __builtin_bswap16(PORT), { __builtin_bswap32(0x0a4d0001) }, { 0 }
	};
	const struct netauth_socket wanted = {
		NETAUTH_SOCKET_CLIENT, AF_INET, order.key.key_fd, order.key.key_handle
	};
	long fd = control(order.fd, NETAUTH_IOC_SOCKET, &wanted);
	char greeting[8];

	say("connect", call(__NR_connect, fd, (uintptr_t)&server, sizeof(server)));
	say("received", call(__NR_read, fd, (uintptr_t)greeting, sizeof(greeting)));
}

void start(void);

#ifdef __i386__
__attribute__((force_align_arg_pointer))
#endif
void start(void)
{
	static void (*const parts[])(void) = { use_ncr, use_zia, load_policy, serve, log_in };

	call(__NR_read, 0, (uintptr_t)&order, sizeof(order));
	parts[order.part]();
	call(__NR_exit, 0, 0, 0);
}
