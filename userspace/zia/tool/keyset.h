/* SPDX-License-Identifier: GPL-2.0-or-later */
/* New KEK sets, which the kernel makes. These functions die when they fail. */
#ifndef ZIA_KEYSET_H
#define ZIA_KEYSET_H

#include <ncr/token.h>

#include "zia/volume/layout.h"

#define KEYSET_OPTIONS (OPT(KEK) | OPT(KEY) | OPT(STORE))

struct keyset {
	struct bytes descriptor;
	struct key_ref first;	/* a fresh directory key of the set */
	int key;		/* the local key's handle in kernel(), or zero */
};

void keyset_check_options(void);
/* For the local key --key, the KEKs --kek, or else the user KEK on the caller's token. */
struct keyset keyset_from_options(void);
struct keyset keyset_for_key(int key);

/* As the token gives it, such as "group:staff". */
const char *kek_name(const struct ncr_kek_info *info);

#endif /* ZIA_KEYSET_H */
