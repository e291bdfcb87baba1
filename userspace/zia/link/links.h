/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the kernel's enrolments, and their relays, as the host's files say. */
#ifndef LINK_LINKS_H
#define LINK_LINKS_H

/* What has not changed keeps its session. What is wrong is logged, and left out. */
void links_reload(void);

#endif /* LINK_LINKS_H */
