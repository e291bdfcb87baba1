/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_NAMESPACE_H
#define _NETAUTH_NAMESPACE_H

#include "core/space.h"

int netauth_spaces_init(void);
void netauth_spaces_exit(void);
int netauth_space_set_policy(struct netauth_space *space, struct netauth_ruleset *policy);

#endif /* _NETAUTH_NAMESPACE_H */
