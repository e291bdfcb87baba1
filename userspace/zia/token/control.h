/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The socket through which the owner's commands reach the daemon. Both ends are this program, so
 * each message is a structure as it is in memory, and the version changes whenever one does.
 */
#ifndef TOKEN_CONTROL_H
#define TOKEN_CONTROL_H

#include <poll.h>

#include "approval.h"
#include "state.h"

#define CONTROL_SOCKET	"control"
#define CONTROL_VERSION	2
#define CONTROL_CLIENTS	8
#define CONTROL_FDS	(1 + CONTROL_CLIENTS)

enum control_op {
	CONTROL_STATUS,
	CONTROL_UNLOCK,		/* key, seconds */
	CONTROL_LOCK,
	CONTROL_CHANGE_PIN,	/* key, new_key */
	CONTROL_IMPORT,		/* the update follows the request */
	CONTROL_UNBIND,		/* name */
	CONTROL_PAIR,		/* a second reply brings the candidate; closing declines it */
	CONTROL_APPROVE,	/* seconds */
	CONTROL_STOP,
};

struct control_request {
	uint32_t version;
	uint32_t op;
	uint32_t seconds;
	uint8_t key[KEY_SIZE];
	struct file_key new_key;
	char name[NAME_SIZE];
};

struct token_status {
	pid_t pid;
	struct settings settings;
	bool listening;
	uint32_t unlocked_for;		/* seconds; 0 while it is locked */
	uint32_t wrong_pins;
	uint32_t pin_wait;

	/* The rest is zeros while it is locked. */
	struct cert_request request;
	bool certified;
	bool revoked;
	uint8_t authority[PUBLIC_KEY_SIZE];
	struct ncr_cert cert;
	char user[NAME_SIZE];
	size_t kek_count;
	struct ncr_kek_info keks[NCR_WIRE_MAX_KEKS];
	struct bindings bindings;
	bool connected[MAX_BINDINGS];
};

struct control_reply {
	uint32_t version;
	uint32_t status;		/* enum status */
	char message[256];		/* why it failed */
	struct candidate candidate;
	struct token_status token;	/* as it is after the request */
};

/* The daemon's end, in the current directory. */
void control_listen(void);
void control_watch(struct pollfd fds[CONTROL_FDS]);
/* Returns false when the daemon is to stop. */
bool control_serve(const struct pollfd fds[CONTROL_FDS]);

#endif /* TOKEN_CONTROL_H */
