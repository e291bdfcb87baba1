/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file trees that a service's workers may touch. */
#ifndef NETAUTH_TREES_H
#define NETAUTH_TREES_H

#include "metadata.h"

/* Confines the caller, which is now the user, if the service on @port names any tree. */
int trees_confine(const struct metadata *metadata, int port);

#endif /* NETAUTH_TREES_H */
