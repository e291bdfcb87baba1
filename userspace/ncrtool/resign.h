/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Certificates and requests for ML-DSA keys, which GnuTLS cannot make by itself. */
#ifndef NCRTOOL_RESIGN_H
#define NCRTOOL_RESIGN_H

#include "common/bytes.h"

/*
 * @der is self-signed by an Ed25519 key, whose SubjectPublicKeyInfo is @stand_in. Returns the
 * same with the kernel's @key in that one's place, which messages call @label.
 */
struct bytes resign(struct bytes der, struct bytes stand_in, int key, const char *label);

#endif /* NCRTOOL_RESIGN_H */
