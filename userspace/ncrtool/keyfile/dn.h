/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Comparing distinguished names, as in RFC 5280, section 7.1. */
#ifndef NCRTOOL_KEYFILE_DN_H
#define NCRTOOL_KEYFILE_DN_H

#include "common/bytes.h"

/* Each is a Name in DER. A malformed one equals only its own bytes. */
bool dn_equal(struct bytes a, struct bytes b);

#endif /* NCRTOOL_KEYFILE_DN_H */
