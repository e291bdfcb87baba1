/* SPDX-License-Identifier: GPL-2.0-only */
/* Whose tokens count for a credential. Neither function sleeps. */
#ifndef _ZIA_USER_H
#define _ZIA_USER_H

struct cred;
struct zia_set;

/* As ncr_set_access(), with the best result of all the users for whom @cred stands. */
int zia_user_access(const struct zia_set *set, const struct cred *cred);
/* Whether the caller should wait for a token of @set that is away, and not fail at once. */
bool zia_user_may_wait(const struct zia_set *set);

#endif /* _ZIA_USER_H */
