/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_MASTER_H
#define _NCR_MASTER_H

#include <crypto/chacha20poly1305.h>
#include <linux/ncr.h>

struct ncr_request;
struct ncr_stream;

/* What is derived from a master key. The key itself is not kept. */
struct ncr_master {
	u8 id[NCR_MASTER_ID_SIZE];
	u8 seal_key[CHACHA20POLY1305_KEY_SIZE];
};

int ncr_master_get(struct ncr_request *req, const u8 *id, struct ncr_master *master);
void ncr_master_write_ids(struct ncr_stream *stream);
void ncr_master_exit(void);

long ncr_call_master_key_set(struct ncr_request *req);

#endif /* _NCR_MASTER_H */
