/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_WATCH_H
#define _NCR_TOKEN_WATCH_H

#include <linux/ncr.h>
#include <linux/uidgid.h>

int ncr_watch_open(kuid_t uid);
void ncr_watch_post(kuid_t uid, const struct ncr_token_event *event);

#endif /* _NCR_TOKEN_WATCH_H */
