/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Edits the host's list of tokens. The lines that do not change stay as they were written. */
#ifndef ZIA_PAIR_LIST_H
#define ZIA_PAIR_LIST_H

#include "zia/shared/host.h"

void pair_list_add(uid_t uid, const uint8_t key[PUBLIC_KEY_SIZE], const char *address);
/* All of the user's tokens if @key is NULL. Returns how many there were. */
size_t pair_list_remove(uid_t uid, const uint8_t *key);

#endif /* ZIA_PAIR_LIST_H */
