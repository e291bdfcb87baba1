/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every sealed key that root can find: in the system's store, each user's, and those named. */
#ifndef NCRTOOL_SEALED_H
#define NCRTOOL_SEALED_H

#include <stddef.h>

struct tally {
	size_t done;
	size_t beyond_help;	/* damaged, or sealed under a master key that this host lacks */
	size_t failed;		/* files and stores that could not be read or written */
};

/* The path of a store that has one, or NULL. */
const char *sealed_find_any(void);
/* Seals them all under the first master key. Each problem is reported, and stops nothing. */
struct tally sealed_reseal_all(void);

#endif /* NCRTOOL_SEALED_H */
