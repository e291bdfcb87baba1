/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The BPF programs through which the kernel's security hooks reach netauth.ko. */
#ifndef NETAUTH_HOOKS_H
#define NETAUTH_HOOKS_H

/* Returns once the module has seen them deny a request. It then keeps them attached. */
void hooks_activate(void);

#endif /* NETAUTH_HOOKS_H */
