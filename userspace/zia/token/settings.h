/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the token listens: a file that its owner may edit. These die when they fail. */
#ifndef TOKEN_SETTINGS_H
#define TOKEN_SETTINGS_H

#include <net/if.h>
#include <stdint.h>

struct settings {
	char interface[IF_NAMESIZE];
	uint16_t port;			/* 0 is any that is free */
};

struct settings settings_read(const char *folder);
void settings_write(const char *folder, const struct settings *settings);

#endif /* TOKEN_SETTINGS_H */
