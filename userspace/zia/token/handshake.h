/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Handshakes that are under way. Anyone can start one, so they are kept apart from sessions. */
#ifndef TOKEN_HANDSHAKE_H
#define TOKEN_HANDSHAKE_H

#include "network.h"

void handshakes_init(void);
void handshakes_expire(void);

/* Each takes a datagram of its type's size. */
void handshake_on_hello(const struct peer *peer, struct bytes datagram);
void handshake_on_knock(const struct peer *peer, struct bytes datagram);
void handshake_on_finish(const struct peer *peer, struct bytes datagram);

#endif /* TOKEN_HANDSHAKE_H */
