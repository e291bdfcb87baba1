/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Unlocks for users and login prompts, whose end is zia/shared/unlock-request.h. */
#ifndef LINK_UNLOCKER_H
#define LINK_UNLOCKER_H

/* Returns the socket, or after a message -1. */
int unlocker_listen(void);
/* Serves one client. */
void unlocker_serve(int listener);

#endif /* LINK_UNLOCKER_H */
