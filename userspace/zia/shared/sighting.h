/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where zia-link has last reached a token, as a file in run_folder(). Any thread may call these. */
#ifndef ZIA_SIGHTING_H
#define ZIA_SIGHTING_H

#include <netinet/in.h>

#include "bluetooth.h"

#define SIGHTINGS_FOLDER "seen"

/* The file is this as it is in memory, and does not outlast a boot. */
struct sighting {
	struct sockaddr_in6 ip;		/* or IPv4's */
	socklen_t ip_len;		/* 0 if it was over Bluetooth */
	struct bt_address radio;
	uint8_t psm;
};

/* It is only a hint, so a failure goes unreported. */
void sighting_write(const uint8_t key[PUBLIC_KEY_SIZE], const struct sighting *seen);
/* A connected socket that does not block, or -1. */
int sighting_connect(const uint8_t key[PUBLIC_KEY_SIZE]);

#endif /* ZIA_SIGHTING_H */
