/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking a newer roster, from a file or from the authority. */
#ifndef NETAUTH_UPDATE_H
#define NETAUTH_UPDATE_H

#include "common/report.h"
#include "roster.h"

/* The authority's, inside the tunnel. Only root can take it. */
#define ROSTER_PORT		941
/* The answer to a host that has the newest roster. */
#define ROSTER_UNCHANGED	"unchanged\n"
#define ROSTER_PATIENCE_MS	10000

struct offer {
	const char *source;	/* for messages */
	const char *text;	/* NULL if there is nothing new, or a problem */
	const char *problem;
	enum status status;
};

/* @own, or else an error if it has no authority. */
const struct authority *need_authority(const struct enrolled *own);

/* These two may wait, and so come before any lock. @interface may be NULL. */
struct offer offer_from_file(const char *path);
struct offer offer_from_authority(const struct enrolled *own, const char *interface);

/* Keeps it if it is the authority's and is newer, and returns whether it did. Under a lock. */
bool offer_take(struct offer *offer, struct enrolled *own);
/* Dies if it had a problem, and otherwise says which roster this host now has. */
void offer_report(const struct offer *offer);

#endif /* NETAUTH_UPDATE_H */
