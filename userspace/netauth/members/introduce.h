/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a tunnel that another tool looks after must be told of the fleet. */
#ifndef NETAUTH_INTRODUCE_H
#define NETAUTH_INTRODUCE_H

#include "enrolled.h"

/* Prints the peer through which the first roster comes, and says what to do next. */
void introduce_authority(const struct enrolled *own);

#endif /* NETAUTH_INTRODUCE_H */
