/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names of services, hosts and interfaces. They are safe in a file and on a command line. */
#ifndef NETAUTH_NAME_H
#define NETAUTH_NAME_H

#include <ctype.h>
#include <unistd.h>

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

/* A user's name may be more, if a file can hold it between quotation marks. */
static inline bool name_can_be_quoted(const char *name)
{
	return *name && !strpbrk(name, "\"\r\n") && !strstr(name, "\xef\xbb\xbf");
}

/* "NAME" if this host's own is not valid. */
static inline const char *this_host_name(void)
{
	static char name[MAX_NAME + 1];

	return !gethostname(name, MAX_NAME) && name_is_valid(name, MAX_NAME) ? name : "NAME";
}

#endif /* NETAUTH_NAME_H */
