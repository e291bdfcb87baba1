/* SPDX-License-Identifier: GPL-2.0-only */
/* The newest kernel's interfaces, on older ones. Kbuild finds which are there. */
#ifndef _NETAUTH_COMPAT_H
#define _NETAUTH_COMPAT_H

#include <linux/module.h>
#include <linux/socket.h>
#include <linux/workqueue.h>

#ifndef HAVE_SOCKADDR_UNSIZED
#define sockaddr_unsized sockaddr
#endif

#ifndef HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifdef HAVE_BARE_IMPORT_NS
#undef MODULE_IMPORT_NS
#define MODULE_IMPORT_NS(ns) MODULE_INFO(import_ns, ns)
#endif

#endif /* _NETAUTH_COMPAT_H */
