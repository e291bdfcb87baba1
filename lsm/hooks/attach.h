/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_ATTACH_H
#define _NETAUTH_ATTACH_H

#include <linux/netauth.h>

/* socket_create refuses this protocol to the kernel, to show that it runs. */
#define NETAUTH_PROBE_PROTOCOL	0x6e617574
#define NETAUTH_PROBE_ERROR	(-EL2HLT)

struct bpf_prog;

int netauth_hooks_init(void);
int netauth_hook_of(const struct bpf_prog *prog);
int netauth_hooks_attach(const struct netauth_hooks *given);
int netauth_hooks_detach(void);
bool netauth_hooks_active(void);
bool netauth_hooks_get(void);
void netauth_hooks_put(void);

#endif /* _NETAUTH_ATTACH_H */
