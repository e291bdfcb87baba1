// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "masterfile.h"
#include "masterlock.h"

/* One for the machine, like the kernel's list, and where only root can take it. */
#define LOCK_FILE "/run/ncr-master.lock"

struct sources {
	char path[2][PATH_MAX];
};

static int fd = -1;

void masterlock_take(void)
{
	if (geteuid())
		die(STATUS_REFUSED, "only root manages the master key; run this with sudo");
	kernel();
	fd = open(LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB))
		return;
	if (errno == EWOULDBLOCK)
		note("waiting for another ncrtool to finish with the master key");
	if (fd < 0 || flock(fd, LOCK_EX))
		die_errno("cannot lock " LOCK_FILE);
}

static const char *masterlock_resolved(const char *path)
{
	return realpath(path, xalloc(PATH_MAX)) ?: path;
}

void masterlock_set_sources(const char *first, const char *second)
{
	struct sources sources = {};

	strncpy(sources.path[0], masterlock_resolved(first), PATH_MAX - 1);
	strncpy(sources.path[1], second ?: "", PATH_MAX - 1);
	if (pwrite(fd, &sources, sizeof(sources), 0) != sizeof(sources))
		note("cannot write " LOCK_FILE ": %s", strerror(errno));
}

bool masterlock_is_source(const char *path)
{
	struct sources sources = { { MASTER_FILE } };

	if (pread(fd, &sources, sizeof(sources), 0) < 0)
		die_errno("cannot read " LOCK_FILE);
	for_each_row(source, sources.path)
		if (!strcmp(masterlock_resolved(xformat("%.*s", PATH_MAX, *source)),
			    masterlock_resolved(path)))
			return true;
	return false;
}
