// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "common/file.h"
#include "common/report.h"
#include "handover.h"
#include "plan.h"

static char **command_line;

void handover_init(char **argv)
{
	command_line = argv;
}

void handover(void)
{
	const char *path = xformat("%s/../libexec/netauth-portable",
				   directory_of(absolute("/proc/self/exe")));

	execv(path, command_line);
	die_errno("cannot run %s", path);
}
