/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How those who are not root have zia-link open their files, with the recovery code or
 * a security key.
 * Both ends come from one package, so each message is a structure as it is in memory.
 * The PAM module has this too, so nothing here dies or allocates.
 */
#ifndef ZIA_UNLOCK_REQUEST_H
#define ZIA_UNLOCK_REQUEST_H

#include <sys/types.h>
#include <sys/un.h>

#include "common/bytes.h"

#define RUN_FOLDER		"/run/zia"
#define UNLOCK_MAX_SECRET	4096

/* The message ends where @secret does. That is what a password file would hold. */
struct unlock_request {
	uint32_t uid;
	uint32_t seconds;	/* of a recovery unlock; 0 asks the security key */
	uint8_t secret[UNLOCK_MAX_SECRET];
};

struct unlock_reply {
	uint32_t status;	/* enum status */
	char text[1024];	/* one line for the user */
};

/* The socket in @folder. False if the path is too long. */
bool unlock_address(struct sockaddr_un *address, const char *folder);
/* If zia-link cannot be asked, @reply says that. */
void unlock_ask(const char *folder, uid_t uid, uint32_t seconds, struct bytes secret,
		  struct unlock_reply *reply);

#endif /* ZIA_UNLOCK_REQUEST_H */
