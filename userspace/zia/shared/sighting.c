// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#include "address.h"
#include "common/output.h"
#include "places.h"
#include "sighting.h"

static int sighting_open(const uint8_t key[PUBLIC_KEY_SIZE], int flags)
{
	char hex[2 * PUBLIC_KEY_SIZE + 1], path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" SIGHTINGS_FOLDER "/%s", run_folder(),
		 sodium_bin2hex(hex, sizeof(hex), key, PUBLIC_KEY_SIZE));
	return open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

void sighting_write(const uint8_t key[PUBLIC_KEY_SIZE], const struct sighting *seen)
{
	int fd = sighting_open(key, O_WRONLY | O_CREAT);

	if (fd < 0)
		return;
	write_all(fd, bytes_of(seen, sizeof(*seen)));
	close(fd);
}

int sighting_connect(const uint8_t key[PUBLIC_KEY_SIZE])
{
	int fd = sighting_open(key, O_RDONLY);
	struct adapter adapter;
	struct sighting seen;
	const char *why;
	bool is_known;

	if (fd < 0)
		return -1;
	is_known = read(fd, &seen, sizeof(seen)) == sizeof(seen) && seen.ip_len <= sizeof(seen.ip);
	close(fd);
	if (!is_known)
		return -1;
	if (seen.ip_len)
		return address_connect_to((const void *)&seen.ip, seen.ip_len, &why);
	return adapter_find(&adapter) ? channel_connect(&adapter, &seen.radio, seen.psm) : -1;
}
