/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_BACKEND_ED25519_H
#define _NCR_BACKEND_ED25519_H

int ncr_ed25519_init(void);
void ncr_ed25519_exit(void);

#endif /* _NCR_BACKEND_ED25519_H */
