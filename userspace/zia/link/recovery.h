/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs 'zia unlock --recovery' for users and login prompts. zia/shared/recovery.h is their end. */
#ifndef LINK_RECOVERY_H
#define LINK_RECOVERY_H

/* Returns the socket, or after a message -1. */
int recovery_listen(void);
/* Serves one client. */
void recovery_serve(int listener);

#endif /* LINK_RECOVERY_H */
