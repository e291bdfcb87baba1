/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs 'zia-fido2 plugged' whenever a security key may have something new to do. */
#ifndef LINK_PLUGS_H
#define LINK_PLUGS_H

#include <poll.h>

#define PLUGS_FDS 3

void plugs_init(void);
/* For a change that these descriptors do not show. */
void plugs_look(void);
void plugs_watch(struct pollfd fds[PLUGS_FDS]);
void plugs_serve(const struct pollfd fds[PLUGS_FDS]);

#endif /* LINK_PLUGS_H */
