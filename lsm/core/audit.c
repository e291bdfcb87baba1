// SPDX-License-Identifier: GPL-2.0-only
/* Audit records. The only text of a user's in them is in hexadecimal. */

#include <linux/audit.h>
#include <linux/ratelimit.h>

#include "audit.h"

#define HEX_CHUNK 64			/* the most that %ph prints */

static const char *const right_names[NETAUTH_RIGHT_COUNT] = {
	[NETAUTH_RIGHT_BIND_TCP]	= "bind-tcp",
	[NETAUTH_RIGHT_BIND_UDP]	= "bind-udp",
	[NETAUTH_RIGHT_ACCEPT]		= "accept",
	[NETAUTH_RIGHT_CONNECT_TCP]	= "connect-tcp",
	[NETAUTH_RIGHT_CONNECT_UDP]	= "connect-udp",
	[NETAUTH_RIGHT_OTHER]		= "other",
	[NETAUTH_RIGHT_AUTHENTICATE]	= "authenticate",
	[NETAUTH_RIGHT_SET_USER]	= "set-user",
	[NETAUTH_RIGHT_LOGIN]		= "login",
};

/* The audit calls do nothing with a NULL buffer. */
static struct audit_buffer *start_record(const char *op, gfp_t gfp)
{
	struct audit_buffer *ab = audit_log_start(audit_context(), gfp, AUDIT_KERNEL_OTHER);

	audit_log_format(ab, "module=netauth op=%s", op);
	return ab;
}

static void end_record(struct audit_buffer *ab, bool success)
{
	audit_log_format(ab, " res=%d", success);
	audit_log_end(ab);
}

static void log_hex(struct audit_buffer *ab, const char *name, const void *data, size_t len)
{
	audit_log_format(ab, " %s=", name);
	for (size_t at = 0; at < len; at += HEX_CHUNK)
		audit_log_format(ab, "%*phN", min_t(int, len - at, HEX_CHUNK), data + at);
}

static void log_place(struct audit_buffer *ab, const struct in6_addr *address, u16 port)
{
	if (ipv6_addr_v4mapped(address))
		audit_log_format(ab, " addr=%pI4 port=%u", &address->s6_addr32[3], port);
	else
		audit_log_format(ab, " addr=%pI6c port=%u", address, port);
}

static void log_caller(struct audit_buffer *ab, kuid_t uid)
{
	audit_log_format(ab, " pid=%d uid=%u", task_tgid_nr(current), __kuid_val(uid));
}

static bool within_rate(struct netauth_audit_limit *limit)
{
	if (__ratelimit(&limit->rate))
		return true;
	atomic_inc(&limit->suppressed);
	return false;
}

static void log_suppressed(struct audit_buffer *ab, struct netauth_audit_limit *limit)
{
	audit_log_format(ab, " suppressed=%u", atomic_xchg(&limit->suppressed, 0));
}

void netauth_audit_deny(struct netauth_ns *ns, const struct netauth_request *request,
			u32 tag, bool waived)
{
	char comm[TASK_COMM_LEN];
	struct audit_buffer *ab;

	if (!within_rate(&ns->denials))
		return;
	ab = start_record("deny", GFP_ATOMIC);
	audit_log_format(ab, " right=%s", right_names[request->right]);
	log_place(ab, &request->place.address, request->place.port);
	audit_log_format(ab, " tag=%u permissive=%d", tag, waived);
	log_caller(ab, request->subject.uid);
	get_task_comm(comm, current);
	log_hex(ab, "comm", comm, strlen(comm));
	log_suppressed(ab, &ns->denials);
	end_record(ab, waived);
}

void netauth_audit_cut(kuid_t uid, const struct in6_addr *peer, u16 port, const char *reason)
{
	struct audit_buffer *ab = start_record("cut", GFP_ATOMIC);

	audit_log_format(ab, " acct_uid=%u", __kuid_val(uid));
	log_place(ab, peer, port);
	audit_log_format(ab, " reason=%s", reason);
	end_record(ab, true);
}

void netauth_audit_refusal(struct netauth_ns *ns, const struct in6_addr *peer, u16 port,
			   const char *reason)
{
	struct audit_buffer *ab;

	if (!within_rate(&ns->refusals))
		return;
	ab = start_record("refuse", GFP_KERNEL);
	log_place(ab, peer, port);
	audit_log_format(ab, " reason=%s", reason);
	log_suppressed(ab, &ns->refusals);
	end_record(ab, false);
}

void netauth_audit_signature(kuid_t uid, const struct netauth_text *text, const u8 *signature)
{
	bool renewal = text->type == htonl(NETAUTH_MSG_RENEW);
	struct audit_buffer *ab = start_record(renewal ? "renew" : "login", GFP_KERNEL);

	audit_log_format(ab, " acct_uid=%u", __kuid_val(uid));
	log_hex(ab, "text", text, sizeof(*text));
	log_hex(ab, "signature", signature, NETAUTH_SIGNATURE_SIZE);
	end_record(ab, true);
}

/* By the new worker. */
void netauth_audit_set_user(kuid_t uid, u16 port, kuid_t listener)
{
	struct audit_buffer *ab = start_record("set-user", GFP_KERNEL);

	audit_log_format(ab, " acct_uid=%u port=%u", __kuid_val(uid), port);
	log_caller(ab, listener);
	audit_log_format(ab, " worker_uid=%u", __kuid_val(current_uid()));
	end_record(ab, true);
}

/* @head is NULL when the policy is removed. */
void netauth_audit_load(const struct netauth_policy *head)
{
	struct audit_buffer *ab = start_record(head ? "load" : "unload", GFP_KERNEL);

	if (head) {
		audit_log_format(ab, " rules=%u users=%u permissive=%d", head->rules.count,
				 head->users.count, !!(head->flags & NETAUTH_POLICY_PERMISSIVE));
		log_hex(ab, "digest", head->digest, sizeof(head->digest));
	}
	log_caller(ab, current_euid());
	end_record(ab, true);
}
