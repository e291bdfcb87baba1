/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints. Documentation/troubleshooting.md lists them. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM zia

#if !defined(_ZIA_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _ZIA_TRACE_H

#include <linux/tracepoint.h>

/* A name was not cached. @found is a lower inode, or zero. */
TRACE_EVENT(zia_lookup,
	    TP_PROTO(u64 dir, u64 found, int err),
	    TP_ARGS(dir, found, err),
	    TP_STRUCT__entry(__field(u64, dir)
			     __field(u64, found)
			     __field(int, err)),
	    TP_fast_assign(__entry->dir = dir;
			   __entry->found = found;
			   __entry->err = err;),
	    TP_printk("dir=%llu found=%llu err=%d", __entry->dir, __entry->found, __entry->err)
);

/* A read or a write has ended at @end. */
DECLARE_EVENT_CLASS(zia_transfer,
		    TP_PROTO(u64 ino, loff_t end, long result),
		    TP_ARGS(ino, end, result),
		    TP_STRUCT__entry(__field(u64, ino)
				     __field(loff_t, end)
				     __field(long, result)),
		    TP_fast_assign(__entry->ino = ino;
				   __entry->end = end;
				   __entry->result = result;),
		    TP_printk("ino=%llu end=%lld result=%ld", __entry->ino, __entry->end,
			      __entry->result)
);

DEFINE_EVENT(zia_transfer, zia_read,
	     TP_PROTO(u64 ino, loff_t end, long result),
	     TP_ARGS(ino, end, result)
);

DEFINE_EVENT(zia_transfer, zia_write,
	     TP_PROTO(u64 ino, loff_t end, long result),
	     TP_ARGS(ino, end, result)
);

/* The caller goes to sleep until its token is back. */
TRACE_EVENT(zia_wait,
	    TP_PROTO(u32 set, uid_t uid),
	    TP_ARGS(set, uid),
	    TP_STRUCT__entry(__field(u32, set)
			     __field(uid_t, uid)),
	    TP_fast_assign(__entry->set = set;
			   __entry->uid = uid;),
	    TP_printk("set=%06x uid=%u", __entry->set, __entry->uid)
);

/* A set has been secured. Unless it is @closed, another member is still here. */
TRACE_EVENT(zia_secure,
	    TP_PROTO(u32 set, bool closed, s64 us),
	    TP_ARGS(set, closed, us),
	    TP_STRUCT__entry(__field(u32, set)
			     __field(bool, closed)
			     __field(s64, us)),
	    TP_fast_assign(__entry->set = set;
			   __entry->closed = closed;
			   __entry->us = us;),
	    TP_printk("set=%06x closed=%d us=%lld", __entry->set, __entry->closed, __entry->us)
);

#endif /* _ZIA_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH base
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
