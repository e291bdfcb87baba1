/* SPDX-License-Identifier: GPL-2.0-only */
/* Cache-Crypt: plaintext, ciphers and directory keys expire when they are idle. */
#ifndef _ZIA_AGE_H
#define _ZIA_AGE_H

struct zia_set;

/* The set is in use, so its clock must run. Never sleeps. */
void zia_age_start(struct zia_set *set);
/* Brings the next round forward. */
void zia_age_soon(struct zia_set *set);

#endif /* _ZIA_AGE_H */
