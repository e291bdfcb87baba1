/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The life of a file's tag key. It lasts as long as the cipher, and then until the file is sealed,
 * which a departure does not wait for. That is safe because it opens nothing.
 */
#ifndef _ZIA_TAGKEY_H
#define _ZIA_TAGKEY_H

#include "base/inode.h"

/* Derives the key if @set has tags, and holds it. Calls for one file must not overlap. */
int zia_tag_key_load(struct zia_tags *tags, const struct zia_set *set,
		     const struct ncr_dirkey *dirkey, const u8 *nonce);
/* -EAGAIN: load the cipher, and try again. Neither does anything in version 1. */
int zia_tag_key_hold(struct zia_tags *tags);
void zia_tag_key_release(struct zia_tags *tags);

/* With the key held, after a block is staged or the file is marked. Makes a seal due. */
void zia_tag_key_keep(struct inode *inode);
/* Under lower_lock. Undoes that, unless a block is staged; and says whether it did. */
bool zia_tag_key_give_up(struct inode *inode);

#endif /* _ZIA_TAGKEY_H */
