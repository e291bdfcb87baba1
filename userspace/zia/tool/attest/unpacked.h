/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The digest of what an xz stream holds. */
#ifndef ATTEST_UNPACKED_H
#define ATTEST_UNPACKED_H

#include "zia/attest/message.h"

struct unpacked;

struct unpacked *unpacked_new(void);
void unpacked_feed(struct unpacked *unpacked, struct bytes piece);
/* Frees it. False if the stream was not whole, or held more than the kernel loads. */
bool unpacked_finish(struct unpacked *unpacked, uint8_t digest[DIGEST_SIZE]);

#endif /* ATTEST_UNPACKED_H */
