/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TALLY_H
#define _NCR_TALLY_H

#include <linux/types.h>

struct ncr_key;
struct ncr_key_usage;
struct ncr_request;
struct ncr_tally;

void ncr_tally_init(void);
void ncr_tally_exit(void);

int ncr_tally_attach(struct ncr_key *key, bool create);
void ncr_tally_share(struct ncr_key *key, const struct ncr_key *original);
void ncr_tally_put(struct ncr_tally *tally);

int ncr_tally_use(struct ncr_request *req, const struct ncr_key *key, u32 use);
void ncr_tally_refusal(const struct ncr_key *key);
void ncr_tally_renew_rate(const struct ncr_key *key);
void ncr_tally_read(const struct ncr_key *key, struct ncr_key_usage *usage);

#endif /* _NCR_TALLY_H */
