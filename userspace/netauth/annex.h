/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the records that go into the kernel beside a plan's tables. metadata.h reads them. */
#ifndef NETAUTH_ANNEX_H
#define NETAUTH_ANNEX_H

#include "plan.h"

struct bytes annex_make(const struct plan *plan);

#endif /* NETAUTH_ANNEX_H */
