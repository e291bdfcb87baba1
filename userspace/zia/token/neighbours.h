/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses that are on an interface's link. */
#ifndef TOKEN_NEIGHBOURS_H
#define TOKEN_NEIGHBOURS_H

#include <stdbool.h>
#include <sys/socket.h>

/* Looks at the interfaces as they are now. */
void neighbours_learn(void);
bool is_neighbour(const struct sockaddr *address, const char *interface);
/* The interface's own address that a host is likeliest to reach, or NULL. */
const char *own_address(const char *interface);

#endif /* TOKEN_NEIGHBOURS_H */
