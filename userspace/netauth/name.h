/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names of services, hosts and interfaces. They are safe in a file and on a command line. */
#ifndef NETAUTH_NAME_H
#define NETAUTH_NAME_H

#include <ctype.h>

#include "common/bytes.h"

#define MAX_NAME		64
#define INTERFACE_MAX_NAME	15
#define NAME_RULE		"up to 64 letters, digits, dots, dashes and underscores"

static inline bool name_is_valid(const char *name, size_t max)
{
	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && (at == name || !strchr("._-", *at)))
			return false;
	return *name && strlen(name) <= max;
}

#endif /* NETAUTH_NAME_H */
