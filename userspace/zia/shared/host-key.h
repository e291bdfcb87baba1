/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host's static key. It is in the key store, and so follows a change of master key. */
#ifndef ZIA_HOST_KEY_H
#define ZIA_HOST_KEY_H

#include "cert.h"

#define HOST_KEY_LABEL "zia-host"

/* Returns a handle of kernel(), or a negative errno that ncr_error() explains, unless -ENOENT. */
int host_key_load(void);
/* Its public half. Makes the key if there is none, and dies if it cannot. */
const uint8_t *host_key_public(void);

#endif /* ZIA_HOST_KEY_H */
