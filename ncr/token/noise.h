/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_NOISE_H
#define _NCR_TOKEN_NOISE_H

#include <linux/ncr_token.h>
#include <linux/types.h>

struct ncr_channel;
struct ncr_key;

/* The initiator's state. These functions leave secrets on the stack: see ncr_wipe_stack(). */
struct ncr_noise {
	u8 hash[NCR_WIRE_HASH_SIZE];
	u8 chaining_key[NCR_WIRE_HASH_SIZE];
	u8 key[NCR_WIRE_KEY_SIZE];
	u64 nonce;
	u8 ephemeral[NCR_WIRE_KEY_SIZE];
	u8 remote_ephemeral[NCR_WIRE_KEY_SIZE];
	u8 remote_static[NCR_WIRE_KEY_SIZE];
};

/* Each handles what follows the header. After a failure, @noise is only good for wiping. */
bool ncr_noise_write_hello(struct ncr_noise *noise, struct ncr_wire_hello *hello);
bool ncr_noise_read_welcome(struct ncr_noise *noise, const struct ncr_wire_welcome *welcome,
			    struct ncr_cert *cert);
bool ncr_noise_write_finish(struct ncr_noise *noise, const struct ncr_key *host_key,
			    const struct ncr_cert *cert, struct ncr_wire_finish *finish);
void ncr_noise_split(const struct ncr_noise *noise, struct ncr_channel *channel);

#endif /* _NCR_TOKEN_NOISE_H */
