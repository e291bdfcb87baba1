/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes the authority's updates from the network. They need no session, being signed. */
#ifndef TOKEN_DELIVERY_H
#define TOKEN_DELIVERY_H

#include "network.h"

/* @datagram is a struct wire_piece. */
void delivery_on_piece(const struct peer *peer, struct bytes datagram);

#endif /* TOKEN_DELIVERY_H */
