/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Carries datagrams, unread, between the kernel and one token. Each relay has a thread, so that a
 * slow name server or a flood delays no other token's polls.
 */
#ifndef LINK_RELAY_H
#define LINK_RELAY_H

#include "paths.h"

struct relay;

/* Takes over @kernel, a descriptor from ncr_token_attach(). */
struct relay *relay_start(int kernel, const struct whereabouts *token);
/* Whether it has ended by itself, because the kernel no longer has the token. */
bool relay_has_ended(struct relay *relay);
/* Closes the descriptor, which ends the session, and frees @relay. */
void relay_stop(struct relay *relay);

#endif /* LINK_RELAY_H */
