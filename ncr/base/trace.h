/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints. Documentation/troubleshooting.md lists them. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ncr

#if !defined(_NCR_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _NCR_TRACE_H

#include <linux/tracepoint.h>

/* An ioctl has ended. The reason is what the caller is told. */
TRACE_EVENT(ncr_call,
	    TP_PROTO(const char *name, long result, const char *reason),
	    TP_ARGS(name, result, reason),
	    TP_STRUCT__entry(__string(name, name)
			     __field(long, result)
			     __string(reason, reason)),
	    TP_fast_assign(__assign_str(name);
			   __entry->result = result;
			   __assign_str(reason);),
	    TP_printk("%s result=%ld reason=%s", __get_str(name), __entry->result,
		      __get_str(reason))
);

/* @state is an enum ncr_token_state. */
TRACE_EVENT(ncr_token_state,
	    TP_PROTO(u32 token, uid_t uid, u32 state, u32 leases),
	    TP_ARGS(token, uid, state, leases),
	    TP_STRUCT__entry(__field(u32, token)
			     __field(uid_t, uid)
			     __field(u32, state)
			     __field(u32, leases)),
	    TP_fast_assign(__entry->token = token;
			   __entry->uid = uid;
			   __entry->state = state;
			   __entry->leases = leases;),
	    TP_printk("token=%u uid=%u state=%u leases=%u", __entry->token, __entry->uid,
		      __entry->state, __entry->leases)
);

/* All that a departure or a lost lease had left has been wiped. */
TRACE_EVENT(ncr_token_secured,
	    TP_PROTO(u32 token, uid_t uid, s64 us),
	    TP_ARGS(token, uid, us),
	    TP_STRUCT__entry(__field(u32, token)
			     __field(uid_t, uid)
			     __field(s64, us)),
	    TP_fast_assign(__entry->token = token;
			   __entry->uid = uid;
			   __entry->us = us;),
	    TP_printk("token=%u uid=%u us=%lld", __entry->token, __entry->uid, __entry->us)
);

#endif /* _NCR_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH base
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
