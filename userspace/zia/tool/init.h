/* SPDX-License-Identifier: GPL-2.0-or-later */
/* New volumes. */
#ifndef ZIA_INIT_H
#define ZIA_INIT_H

#include "keyset.h"

/* Makes the empty directory @root, which messages call @path, a volume. */
void volume_create(int root, const char *path, const struct keyset *set);

#endif /* ZIA_INIT_H */
