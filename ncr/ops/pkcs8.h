/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_PKCS8_H
#define _NCR_PKCS8_H

#include "base/attrs.h"

int ncr_pkcs8_read(struct ncr_bytes der, struct ncr_stream *attrs);

#endif /* _NCR_PKCS8_H */
