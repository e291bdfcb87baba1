/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The policy language. netauth-policy(5) defines it. */
#ifndef NETAUTH_POLICY_H
#define NETAUTH_POLICY_H

#include <linux/netauth.h>
#include <sys/types.h>

#include "lib/netauth/metadata.h"
#include "netauth/members/enrolled.h"

/* The rest of the kernel's limit is kept for the rules that stop disabled accounts. */
#define POLICY_MAX_RULES 40000

#define RIGHT(name) (1U << NETAUTH_RIGHT_##name)
#define UDP_RIGHTS (RIGHT(BIND_UDP) | RIGHT(CONNECT_UDP))
#define RIGHT_WORDS "bind, accept, connect, authenticate, change-user, login, serve or " \
		    "use-other-protocols"

struct service {
	const char *name;
	uint16_t port;
	uint16_t flags;		/* NETAUTH_SERVICE_* */
	unsigned int line;
	struct user account;	/* of a shared one; its name is NULL if that has gone */
};

struct program_file {
	const char *path;
	dev_t dev;		/* both zero if the file has gone */
	ino_t ino;
};

/* A record for the metadata. */
struct fact {
	enum metadata_kind kind;
	uint32_t number;
	const char *text;
};

struct policy {
	const char *path;
	const char *text;
	const struct metadata *former;	/* of an earlier load, for names that have gone; or NULL */
	/* Errors are not fatal: there is no other policy to keep, or a revocation waits. */
	bool is_lenient;
	unsigned int errors;		/* if there are any, nobody may log in or authenticate */

	struct netauth_policy settings;		/* its tables are empty */
	LIST(struct netauth_rule) rules;	/* each one's tag is its line */
	LIST(struct netauth_rule) closing;	/* those of protect and confine */
	LIST(struct program_file) programs;
	LIST(struct service) services;
	LIST(struct fact) facts;
	void *known_names;			/* a tsearch() tree of facts */
	const struct enrolled *hosts;		/* read when a rule first names one */
};

/* It reports every error, and then dies. */
struct policy *policy_from_file(const char *path, const struct metadata *former);
/* These two are lenient. */
struct policy *policy_salvage(const char *path, const struct metadata *former);
struct policy *policy_from_metadata(const struct metadata *metadata);

/* The text of the first record of this kind, or NULL. */
const char *metadata_text(const struct metadata *metadata, enum metadata_kind kind);

/* Warns of the rules that can never match. */
void policy_review(const struct policy *policy, const struct enrolled *enrolled);

/* By name, or by port. NULL if there is none. */
struct service *policy_service(const struct policy *policy, const char *name);
/* The rights that one word of the language stands for, or zero. */
unsigned int rights_named(const char *word);
const char *right_name(enum netauth_right right);

#endif /* NETAUTH_POLICY_H */
