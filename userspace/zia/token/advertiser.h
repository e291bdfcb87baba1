/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the token's beacon on the air, through whatever happens to its Bluetooth adapter. */
#ifndef TOKEN_ADVERTISER_H
#define TOKEN_ADVERTISER_H

#include <stdint.h>

/* Returns a descriptor to poll. Dies if this program may not use Bluetooth. */
int advertiser_start(uint16_t adapter, uint8_t psm);
/* To be called when that is readable, and on every turn of the daemon. */
void advertiser_check(void);
/* An adapter stops advertising when a host connects. */
void advertiser_renew(void);
void advertiser_stop(void);

#endif /* TOKEN_ADVERTISER_H */
