/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Nothing in a lower tree vouches for its root. A pin does: it is a file outside
 * the tree, which names the sets that the root may have.
 */
#ifndef _ZIA_PIN_H
#define _ZIA_PIN_H

struct fs_context;
struct super_block;
struct zia_set;

/* Both need sources_lock, which keeps the root's sets as they are. */

/* Checks the root against the options set= and pin=, and fills a pin that is empty. */
int zia_pin_check(struct super_block *sb, struct fs_context *fc);
/* Makes every pin name the root's sets, or its one set and @next. @next may be NULL. */
int zia_pins_update(struct super_block *sb, const struct zia_set *next);

#endif /* _ZIA_PIN_H */
