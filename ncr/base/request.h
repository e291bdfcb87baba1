/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_REQUEST_H
#define _NCR_REQUEST_H

#include "attrs.h"

struct ncr_file;
struct ncr_key;

/* A range of the caller's memory, or what is left of it. */
struct ncr_span {
	u8 __user *addr;
	size_t len;
};

/* One ioctl. */
struct ncr_request {
	struct ncr_file *file;
	struct ncr_call call;
	void *stream;			/* our copy of the attributes */
	struct ncr_attrs attrs;
	struct ncr_span in;
	struct ncr_span out;
	size_t written;
	bool disclosed;			/* output has left, if only before a fault */

	/* References that last until the call ends. The audit log describes the last. */
	struct ncr_key *keys[2];
	unsigned int key_count;
	struct ncr_key *input_key;	/* one of those, once it is known to be hashable */

	const struct ncr_key *audited;	/* one whose use the audit log must have */
	bool wipe_stack;		/* the kernel's crypto code has seen a secret */
	char reason[NCR_REASON_SIZE];
};

int ncr_request_read(struct ncr_request *req, const struct ncr_call __user *call);
void ncr_request_finish(struct ncr_request *req, long result);
int ncr_request_span(struct ncr_request *req, enum ncr_attr attr, struct ncr_span *span);
void *ncr_request_input(struct ncr_request *req);
int ncr_request_room(struct ncr_request *req, size_t len);
int ncr_request_write(struct ncr_request *req, const void *data, size_t len);

__printf(2, 3) __cold void ncr_request_explain(struct ncr_request *req, const char *format, ...);

/* Records the cause for the caller and the audit log, and evaluates to @err. */
#define ncr_fail(req, err, ...) (ncr_request_explain(req, __VA_ARGS__), (err))

static inline void ncr_span_advance(struct ncr_span *span, size_t len)
{
	span->addr += len;
	span->len -= len;
}

#endif /* _NCR_REQUEST_H */
