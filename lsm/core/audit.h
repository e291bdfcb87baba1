/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_AUDIT_H
#define _NETAUTH_AUDIT_H

#include "ns.h"

/* These two never sleep. */
void netauth_audit_deny(struct netauth_ns *ns, const struct netauth_request *request,
			u32 tag, bool waived);
void netauth_audit_cut(kuid_t uid, const struct in6_addr *peer, u16 port, const char *reason);

void netauth_audit_refusal(struct netauth_ns *ns, const struct in6_addr *peer, u16 port,
			   const char *reason);
void netauth_audit_signature(kuid_t uid, const struct netauth_text *text, const u8 *signature);
void netauth_audit_set_user(kuid_t uid, u16 port, kuid_t listener);
void netauth_audit_load(const struct netauth_policy *head);

#endif /* _NETAUTH_AUDIT_H */
