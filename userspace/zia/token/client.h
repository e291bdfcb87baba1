/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command's end of the control socket. It dies when the daemon refuses. */
#ifndef TOKEN_CLIENT_H
#define TOKEN_CLIENT_H

#include "control.h"

const char *client_folder(void);
/* Starts the daemon in the background unless it runs. */
void client_start_daemon(void);

/* Wipes @request. */
const struct token_status *client_call(struct control_request *request, struct bytes attachment);
/* For a request that has no fields. */
const struct token_status *client_ask(enum control_op op);
/* The status of a token that must be unlocked. */
const struct token_status *client_unlocked(void);
const struct candidate *client_await_candidate(void);
/* Returns when the daemon has closed the socket. */
void client_await_exit(void);

#endif /* TOKEN_CLIENT_H */
