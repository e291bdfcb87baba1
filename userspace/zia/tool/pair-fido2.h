/* SPDX-License-Identifier: GPL-2.0-or-later */
/* zia's side of 'zia-fido2 enrol'. These die when they fail. */
#ifndef ZIA_PAIR_FIDO2_H
#define ZIA_PAIR_FIDO2_H

#include <sys/types.h>

#include "zia/shared/fido2.h"

/* Has the new security key make a credential. */
const struct fido2_credential *fido2_enrol_begin(uid_t uid);
/* Before the domain's commit, which then gives it its update. */
void fido2_enrol_save(void);
/* Once it is in the host's list. This opens the user's files. */
void fido2_enrol_finish(void);

/* Removes the files of the token whose key is @key, if it is a security key. */
void fido2_forget(const uint8_t key[PUBLIC_KEY_SIZE]);

#endif /* ZIA_PAIR_FIDO2_H */
