/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An Ed25519 key that is not in NCR: one of ssh-agent's, or of a PKCS#11 token. */
#ifndef NETAUTH_SIGNER_H
#define NETAUTH_SIGNER_H

#include "netauth/client/transport.h"
#include "netauth/members/enrolled.h"

#define SIGNATURE_SIZE 64

struct signer {
	struct key key;
	/* One thread at a time. Returns zero or -1. */
	int (*sign)(struct bytes message, uint8_t *signature, struct refusal *refusal);
	/* Before a fork, unless it is NULL. The next signature opens the token again. */
	void (*rest)(void);
};

/* These die unless they find exactly one. Among the agent's keys, those of @known come first. */
struct signer agent_signer(const char *wanted, const struct enrolled *known);
struct signer pkcs11_signer(const char *uri);

struct keys {
	struct key *at;
	size_t count;
};

/* These read the agent's two answers, and return false for any other. */
bool agent_parse_keys(struct bytes reply, struct keys *keys);
bool agent_parse_signature(struct bytes reply, uint8_t *signature);

/* By --identity. */
static inline struct signer signer_named(const char *identity, const struct enrolled *known)
{
	if (identity && !strncmp(identity, "pkcs11:", strlen("pkcs11:")))
		return pkcs11_signer(identity);
	return agent_signer(identity && strcmp(identity, "agent") != 0 ? identity : NULL, known);
}

#endif /* NETAUTH_SIGNER_H */
