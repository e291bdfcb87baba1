/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The authority's process that hands the roster to the hosts in its tunnel. */
#ifndef NETAUTH_PUBLISHER_H
#define NETAUTH_PUBLISHER_H

/* For the watcher's child. It returns at once on any other host, and if the tunnel goes. */
void publisher_run(void);

#endif /* NETAUTH_PUBLISHER_H */
