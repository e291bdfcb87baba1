/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints. Documentation/troubleshooting.md lists them. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM netauth

#if !defined(_NETAUTH_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _NETAUTH_TRACE_H

#include <linux/tracepoint.h>

/* Of a request that some rule could refuse. @right is an enum netauth_right. */
TRACE_EVENT(netauth_decision,
	    TP_PROTO(u32 right, uid_t uid, u16 port, bool allowed),
	    TP_ARGS(right, uid, port, allowed),
	    TP_STRUCT__entry(__field(u32, right)
			     __field(uid_t, uid)
			     __field(u16, port)
			     __field(bool, allowed)),
	    TP_fast_assign(__entry->right = right;
			   __entry->uid = uid;
			   __entry->port = port;
			   __entry->allowed = allowed;),
	    TP_printk("right=%u uid=%u port=%u allowed=%d", __entry->right, __entry->uid,
		      __entry->port, __entry->allowed)
);

/* A handshake with a client has ended. */
TRACE_EVENT(netauth_server_handshake,
	    TP_PROTO(u16 port, bool renewal, int err),
	    TP_ARGS(port, renewal, err),
	    TP_STRUCT__entry(__field(u16, port)
			     __field(bool, renewal)
			     __field(int, err)),
	    TP_fast_assign(__entry->port = port;
			   __entry->renewal = renewal;
			   __entry->err = err;),
	    TP_printk("port=%u renewal=%d err=%d", __entry->port, __entry->renewal, __entry->err)
);

/* A handshake with a server has ended. */
TRACE_EVENT(netauth_client_handshake,
	    TP_PROTO(uid_t uid, int err),
	    TP_ARGS(uid, err),
	    TP_STRUCT__entry(__field(uid_t, uid)
			     __field(int, err)),
	    TP_fast_assign(__entry->uid = uid;
			   __entry->err = err;),
	    TP_printk("uid=%u err=%d", __entry->uid, __entry->err)
);

/* A worker has become its remote user. */
TRACE_EVENT(netauth_set_user,
	    TP_PROTO(uid_t uid, u16 port),
	    TP_ARGS(uid, port),
	    TP_STRUCT__entry(__field(uid_t, uid)
			     __field(u16, port)),
	    TP_fast_assign(__entry->uid = uid;
			   __entry->port = port;),
	    TP_printk("uid=%u port=%u", __entry->uid, __entry->port)
);

#endif /* _NETAUTH_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH core
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
