/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_AUDIT_H
#define _NCR_AUDIT_H

struct ncr_request;

/* Each has its own rate limit, so that a flood of one kind hides none of another. */
enum ncr_audit_kind {
	NCR_AUDIT_NONE,
	NCR_AUDIT_CREATION,		/* a key comes into being */
	NCR_AUDIT_RELEASE,		/* a key leaves, or the master key changes */
	NCR_AUDIT_REFUSAL,
	NCR_AUDIT_KINDS
};

void ncr_audit(const struct ncr_request *req, const char *op, enum ncr_audit_kind kind,
	       long result);

#endif /* _NCR_AUDIT_H */
