/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef NETAUTH_BACKGROUND_H
#define NETAUTH_BACKGROUND_H

#include <stdio.h>
#include <unistd.h>

#include "common/daemon.h"
#include "common/output.h"
#include "options.h"

/* If --background is given: prints a child's pid and exits, and the child returns. */
static inline void background_if_asked(void)
{
	if (!option(OPT_BACKGROUND))
		return;
	daemon_detach();
	printf("%d\n", getpid());
	output_finish();
	daemon_ready(NULL);
}

#endif /* NETAUTH_BACKGROUND_H */
