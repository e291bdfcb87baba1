/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where hosts, tokens and authorities keep their files. */
#ifndef ZIA_PLACES_H
#define ZIA_PLACES_H

#include <sys/types.h>

#include "common/bytes.h"

/* Each returns @given unless that is NULL. */
const char *domain_folder(const char *given);	/* $ZIA_DOMAIN, or /var/lib/zia/domain */
const char *token_folder(const char *given);	/* $ZIA_TOKEN, or ~/.local/state/zia-token */
const char *host_folder(void);			/* $ZIA_HOST, or /etc/zia */

/* Makes it with @mode, and its parents, if they are missing. Dies if it cannot. */
void folder_make(const char *path, mode_t mode);
/* Allocates all of a regular file of at most @limit bytes, or returns a negative errno. */
int file_read(const char *path, size_t limit, struct bytes *data);

#endif /* ZIA_PLACES_H */
