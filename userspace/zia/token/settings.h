/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the token listens: a file that its owner may edit. These die when they fail. */
#ifndef TOKEN_SETTINGS_H
#define TOKEN_SETTINGS_H

#include <net/if.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_INTERFACES 4

struct settings {
	char interfaces[MAX_INTERFACES][IF_NAMESIZE];	/* those that are not used are empty */
	uint16_t port;			/* 0 is any that is free */
};

struct settings settings_read(const char *folder);
void settings_write(const char *folder, const struct settings *settings);

/* From a list with commas. Returns false if it is empty or too long, or a name is. */
bool settings_set_interfaces(struct settings *settings, const char *list);
const char *settings_list_interfaces(const struct settings *settings);
/* The number of a Bluetooth adapter such as hci0, or NO_ADAPTER. */
uint32_t adapter_number(const char *interface);
/* The first among the interfaces. */
uint32_t settings_adapter(const struct settings *settings);

#endif /* TOKEN_SETTINGS_H */
