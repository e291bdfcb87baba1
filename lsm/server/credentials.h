/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NETAUTH_CREDENTIALS_H
#define _NETAUTH_CREDENTIALS_H

#include <linux/cred.h>
#include <linux/xarray.h>

int netauth_credentials_add(struct xarray *creds);
void netauth_credentials_free(struct xarray *creds);

int netauth_credentials_may_change(void);
struct cred *netauth_credentials_prepare(const struct cred *account);
void netauth_credentials_commit(struct cred *cred);

#endif /* _NETAUTH_CREDENTIALS_H */
