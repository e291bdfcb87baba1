/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files in host_folder(): the host's latest update, and which token stands for which user. */
#ifndef ZIA_HOST_H
#define ZIA_HOST_H

#include <sys/types.h>

#include "address.h"
#include "config.h"
#include "update.h"

#define HOST_UPDATE	"host.zia"
#define HOST_TOKENS	"tokens"
#define HOST_LINK_LOCK	".link.lock"

struct enrolment {
	uid_t uid;
	uint8_t key[PUBLIC_KEY_SIZE];
	struct address address;
};

const char *host_path(const char *name);
/* Returns a negative errno: -ENOENT if the host has joined no domain. */
int host_update_read(struct update *update);
/* From a line "USER KEY ADDRESS". Returns NULL, or what is wrong with it. */
const char *enrolment_parse(struct enrolment *enrolment, const struct config *line);

#endif /* ZIA_HOST_H */
