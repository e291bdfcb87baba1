/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_CERT_H
#define _NCR_TOKEN_CERT_H

#include <linux/ncr_token.h>
#include <linux/types.h>

const char *ncr_cert_fault(const struct ncr_cert *cert, const u8 *domain_key,
			   enum ncr_cert_role role, const u8 *key);
bool ncr_cert_is_current(const struct ncr_cert *cert);

#endif /* _NCR_TOKEN_CERT_H */
