/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keys, hosts and invitations, as commands take and print them. What is malformed is fatal. */
#ifndef NETAUTH_ARGUMENTS_H
#define NETAUTH_ARGUMENTS_H

#include "enrolled.h"

/* How SSH writes an Ed25519 key, up to the key's own bytes. */
#define SSH_KEY_START "\0\0\0\vssh-ed25519\0\0\0\40"

/* Takes a line of an OpenSSH .pub file. */
bool key_parse_ssh(const char *text, struct key *key);

/* --key. */
struct key key_option(void);
/* The key in that, and --weak. */
struct user user_option(void);
/* NAME, --key, --address and --endpoint. */
struct host host_option(void);
/* --until, or else @before. */
uint64_t expiry_option(uint64_t before);

/* One word that tells a new host all about its authority. */
const char *invitation_text(const struct authority *authority);
/* The command that takes it. */
void invitation_print(const struct authority *authority);
/* Makes the first operand's authority that of @enrolled. */
void invitation_accept(struct enrolled *enrolled);

const char *for_shell(const char *word);

#endif /* NETAUTH_ARGUMENTS_H */
