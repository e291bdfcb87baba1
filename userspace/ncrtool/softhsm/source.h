/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A SoftHSM token on the disk. It is only read. These die when they fail. */
#ifndef NCRTOOL_SOFTHSM_SOURCE_H
#define NCRTOOL_SOFTHSM_SOURCE_H

#include <sys/types.h>

#include "format.h"

struct source_file {
	const char *path;
	struct hsm_object object;
	const char *fault;	/* why it could not be read, or NULL */
};

struct source {
	const char *folder, *label, *pin;
	uint64_t serial;
	uid_t owner;
	struct bytes locked_key;
	struct source_file *files;
	size_t count;
};

/* By its label, through SoftHSM's configuration, or by its directory. */
struct source source_find(const char *name);
/* Takes the PIN, and reads every object. */
void source_read(struct source *source);

#endif /* NCRTOOL_SOFTHSM_SOURCE_H */
