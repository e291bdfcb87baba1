/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_NAMESPACE_H
#define _NETAUTH_NAMESPACE_H

#include "core/ns.h"

int netauth_namespaces_init(void);
void netauth_namespaces_exit(void);
int netauth_ns_set_policy(struct netauth_ns *ns, struct netauth_ruleset *policy);

#endif /* _NETAUTH_NAMESPACE_H */
