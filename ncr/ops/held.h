/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_HELD_H
#define _NCR_HELD_H

#include <linux/types.h>

struct ncr_account;
struct ncr_request;

/* Our own copy of an input that is needed whole. It is wiped when freed. */
struct ncr_held {
	u8 *data;
	size_t len;
	size_t room;
	struct ncr_account *account;	/* of the session's file, which outlives it */
};

int ncr_held_append(struct ncr_held *held, struct ncr_request *req, size_t limit);
int ncr_held_check_limit(const struct ncr_held *held, struct ncr_request *req, size_t limit);
void ncr_held_free(struct ncr_held *held);

#endif /* _NCR_HELD_H */
