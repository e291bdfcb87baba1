/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the kernel's enrolments, and their relays, as the host's files say. */
#ifndef LINK_LINKS_H
#define LINK_LINKS_H

#include <stdbool.h>
#include <sys/types.h>

/* What has not changed keeps its session. What is wrong is logged, and left out. */
void links_reload(void);
/* Whether the host's list has a token for @uid. */
bool links_have(uid_t uid);
bool links_have_security_key(void);

#endif /* LINK_LINKS_H */
