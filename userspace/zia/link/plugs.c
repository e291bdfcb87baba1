// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <limits.h>
#include <ncr/token.h>
#include <sys/inotify.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/report.h"
#include "links.h"
#include "plugs.h"
#include "zia/shared/daemon.h"

#define NODE_PREFIX	"hidraw"
/* A node appears before its driver passes on what the device says. */
#define SETTLE_MS	200

enum { FD_NODES, FD_TOKENS, FD_HELPER };

static int descriptors[PLUGS_FDS] = { -1, -1, -1 };
static pid_t helper;
static bool is_due, was_suspended;

void plugs_init(void)
{
	descriptors[FD_NODES] = inotify_init1(IN_CLOEXEC);
	if (inotify_add_watch(descriptors[FD_NODES], "/dev", IN_CREATE) < 0)
		die_errno("cannot watch for security keys");
	descriptors[FD_TOKENS] = (int)must(ncr_token_watch(kernel()), "cannot watch the tokens");
}

/* One that is running may have looked too early, so another follows it. */
void plugs_look(void)
{
	const void *mark;

	is_due = helper;
	if (helper || !links_have_security_key())
		return;
	mark = memory_mark();
	helper = spawn((const char *const[]){ program_beside("zia-fido2"), "plugged", NULL },
		       (struct spawn_options){ .output = STDERR_FILENO });
	if (helper < 0 || (descriptors[FD_HELPER] = pidfd_open(helper, 0)) < 0) {
		note("cannot run zia-fido2: %s", strerror(errno));
		helper = 0;
	}
	memory_release(mark);
}

void plugs_watch(struct pollfd fds[PLUGS_FDS])
{
	for (int i = 0; i < PLUGS_FDS; i++)
		fds[i] = (struct pollfd){ descriptors[i], POLLIN, 0 };
}

static bool has_new_node(void)
{
	_Alignas(struct inotify_event) char events[4096];
	ssize_t len = read(descriptors[FD_NODES], events, sizeof(events));
	const struct inotify_event *event;

	for (ssize_t at = 0; at < len; at += (ssize_t)(sizeof(*event) + event->len)) {
		event = (const void *)(events + at);
		if (event->len && !strncmp(event->name, NODE_PREFIX, strlen(NODE_PREFIX))) {
			poll(NULL, 0, SETTLE_MS);
			return true;
		}
	}
	return false;
}

static bool has_resumed(void)
{
	struct ncr_token_event event;
	bool before = was_suspended;

	if (read(descriptors[FD_TOKENS], &event, sizeof(event)) != sizeof(event) ||
	    (event.state != NCR_TOKEN_SUSPENDED && event.state != NCR_TOKEN_AWAY))
		return false;
	was_suspended = event.state == NCR_TOKEN_SUSPENDED;
	return before && !was_suspended;
}

void plugs_serve(const struct pollfd fds[PLUGS_FDS])
{
	if (fds[FD_HELPER].revents) {
		child_wait(helper, 0);
		close(descriptors[FD_HELPER]);
		descriptors[FD_HELPER] = -1;
		helper = 0;
	}
	is_due |= fds[FD_NODES].revents && has_new_node();
	is_due |= fds[FD_TOKENS].revents && has_resumed();
	if (is_due)
		plugs_look();
}
