/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The form of signatures. */
#ifndef NCRTOOL_SIGN_H
#define NCRTOOL_SIGN_H

#include "common/bytes.h"

/* From r and s at full width, as the kernel gives them, to their SEQUENCE. */
struct bytes signature_der(struct bytes raw);

#endif /* NCRTOOL_SIGN_H */
