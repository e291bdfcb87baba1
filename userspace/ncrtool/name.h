/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a name stands for: a key, its public half and its certificate, with one label and id. */
#ifndef NCRTOOL_NAME_H
#define NCRTOOL_NAME_H

#include <stdnoreturn.h>

#include "options.h"
#include "stores.h"

struct name {
	const char *label;
	struct bytes id;			/* its data is NULL if nothing has the name */
	struct entry key, public, cert;		/* an absent one has no object */
	struct entry unreadable;		/* a file of that label with a problem, if any */
	struct entries all;			/* whatever has the label, and the id if given */
};

/* The name may be free. Dies if it is ambiguous, even with the id in @id_option. */
struct name name_search(const char *label, enum option id_option);
/* Likewise, and dies if the name is free. */
struct name name_find(const char *label, enum option id_option);
/* Java labels only the certificate. If that is all there is, adds the key that has its id. */
void name_add_unlabelled(struct name *name);
/*
 * For a new key, which gets the id in @id_option if that is given. Dies unless the first store
 * has nothing of that name but a certificate.
 */
struct name name_claim(const char *label, enum option id_option);
noreturn void name_die_taken(const char *label);
/* Dies unless ncrtool would give an object this label. */
void name_check_new(const char *label);

void name_expect_cert(const struct name *name);

/* The handle of the secret or private key. */
int name_load(const struct name *name);
/* For what a public key can do: its handle if there is one, and otherwise the key's. */
int name_load_public(const struct name *name);
/* Describes the key, from whichever object there is. NULL for a foreign certificate's key. */
const struct ncr_params *name_info(const struct name *name);
/* Likewise, and dies unless the key has a public half. */
const struct ncr_params *name_public_info(const struct name *name);

#endif /* NCRTOOL_NAME_H */
