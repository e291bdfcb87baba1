/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whom the token tells who it is: a host whose knock shows that it knows the token's key. A host
 * of version 0.1.0 cannot knock, so while one is bound, the token answers anyone.
 */
#ifndef TOKEN_DOOR_H
#define TOKEN_DOOR_H

#include "network.h"
#include "zia/shared/knock.h"

/* The state is in the current directory. */
void door_init(void);
/* The token's public key, which is known before the first unlock too. NULL if it is in no domain. */
const uint8_t *door_key(void);
bool door_is_open(void);
/* False if the knock is not good. It may then have sent a cookie, as it would to anyone. */
bool door_admits(const struct peer *peer, const struct wire_knock *knock);

/* Remembers whether a bound host is one that knocks. */
void door_note_host(const uint8_t host_key[PUBLIC_KEY_SIZE], bool knocks);

#endif /* TOKEN_DOOR_H */
