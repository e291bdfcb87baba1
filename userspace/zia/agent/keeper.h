/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps one token convinced. */
#ifndef ATTEST_KEEPER_H
#define ATTEST_KEEPER_H

#include <stdbool.h>
#include <stdint.h>

/* Returns when the token is removed. */
void keep_attesting(uint32_t token);
/* Waits for one read's worth of events from ncr_token_watch(), and says if one is for @token. */
bool take_events(int watch, uint32_t token);

#endif /* ATTEST_KEEPER_H */
