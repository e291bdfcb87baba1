/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How those who may not read the escrow have zia-link open their files with the recovery code.
 * Both ends come from one package, so each message is a structure as it is in memory.
 * The PAM module has this too, so nothing here dies or allocates.
 */
#ifndef ZIA_RECOVERY_H
#define ZIA_RECOVERY_H

#include <sys/types.h>
#include <sys/un.h>

#include "common/bytes.h"

#define RUN_FOLDER		"/run/zia"
#define RECOVERY_MAX_SECRET	4096

/* The message ends where @secret does. That is what a password file would hold. */
struct recovery_request {
	uint32_t uid;
	uint32_t seconds;
	uint8_t secret[RECOVERY_MAX_SECRET];
};

struct recovery_reply {
	uint32_t status;	/* enum status */
	char text[1024];	/* one line for the user */
};

/* The socket in @folder. False if the path is too long. */
bool recovery_address(struct sockaddr_un *address, const char *folder);
/* If zia-link cannot be asked, @reply says that. */
void recovery_ask(const char *folder, uid_t uid, uint32_t seconds, struct bytes secret,
		  struct recovery_reply *reply);

#endif /* ZIA_RECOVERY_H */
