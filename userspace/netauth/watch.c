// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands.h"
#include "common/clock.h"
#include "common/report.h"
#include "fleet/member.h"
#include "fleet/publisher.h"
#include "members/known.h"
#include "module.h"
#include "plan.h"
#include "process.h"
#include "watch.h"

/* Directory services, the tunnel and replaced programs send no event, so they are polled. */
#define MIN_PERIOD_MS	5000
#define MAX_PERIOD_MS	60000

#define CHANGES		(IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE)
/* The statuses of a round that finds no policy, and of one on a host that has an authority. */
#define UNLOADED	99
#define IN_FLEET	98
/* So that one fetch that hangs cannot hold up all later ones. */
#define TENDING_SECONDS	300

static const char *const watched[] = {
	"passwd", "shadow", "group", ENROLLED_FILE, ROSTER_FILE, ADMIN_LOCK
};
static const struct flock whole = { .l_type = F_WRLCK };

static int open_claim(void)
{
	struct stat net;

	if (stat("/proc/self/ns/net", &net))
		die_errno("cannot tell which network namespace this is");
	return run_file_open(xformat("watch-%llu", (unsigned long long)net.st_ino));
}

bool watch_is_running(void)
{
	struct flock holder = whole;
	int claim = open_claim();

	if (fcntl(claim, F_OFD_GETLK, &holder))
		die_errno("cannot look for 'netauth watch'");
	close(claim);
	return holder.l_type != F_UNLCK;
}

void watch_start(void)
{
	const char *argv[] = { "netauth", "watch", NULL };
	char self[PATH_MAX], *environment[] = { NULL };
	struct spawn_options how = { .path = self, .environment = environment, .detached = true };

	close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
	if (!watch_is_running() && (!realpath("/proc/self/exe", self) || spawn(argv, how) < 0))
		die_errno("the policy is in force, but 'netauth watch' did not start");
}

void watch_provide(void)
{
	admin_announce();
	if (!module_has_policy())
		note("rosters travel by themselves once a policy is loaded; see 'netauth load'");
}

/* In a child, so that a failure ends only this round. Returns the child's status. */
static int run_round(int claim)
{
	const struct flock release = { .l_type = F_UNLCK };
	pid_t child = fork();

	if (child)
		return child < 0 ? -1 : child_wait(child, 0);
	admin_lock();
	/* Under the lock, so that the next load cannot count on a watcher that is leaving. */
	if (!module_has_policy()) {
		fcntl(claim, F_OFD_SETLK, &release);
		_exit(UNLOADED);
	}
	if (plan_refresh())
		note("reloaded, as an account, a key, a program or the tunnel has changed");
	_exit(enrolled_read(true)->authority ? IN_FLEET : STATUS_OK);
}

static void tend_roster(void)
{
	alarm(TENDING_SECONDS);
	member_tend();
}

/* For what uses the network, and so must not delay a round. Nothing happens if it still runs. */
static void start_errand(pid_t *child, void (*errand)(void), int claim)
{
	if (*child > 0 && !waitpid(*child, NULL, WNOHANG))
		return;
	*child = fork();
	if (*child)
		return;
	close(claim);
	errand();
	_exit(STATUS_OK);
}

static bool read_events(int events)
{
	char buffer[4096] __attribute__((aligned(__alignof__(struct inotify_event))));
	ssize_t len = read(events, buffer, sizeof(buffer));
	const struct inotify_event *event;
	bool matters = false;

	for (ssize_t at = 0; at < len; at += sizeof(*event) + event->len) {
		event = (const void *)(buffer + at);
		matters |= event->mask & IN_Q_OVERFLOW;
		for_each_row(name, watched)
			matters |= event->len && !strcmp(event->name, *name);
	}
	return matters;
}

static void await_change(int events, uint64_t end)
{
	struct pollfd ready = { .fd = events, .events = POLLIN };

	while (ms_until(end))
		if (poll(&ready, 1, ms_until(end)) > 0 && read_events(events))
			return;
}

void cmd_watch(void)
{
	pid_t tender = 0, publisher = 0;
	int claim, events, status;
	bool in_fleet = false;
	uint64_t due = 0;

	need_root("watch the accounts");
	need(device_ready("watch the accounts"));
	claim = open_claim();
	if (fcntl(claim, F_OFD_SETLK, &whole))
		die(STATUS_CONFLICT, "'netauth watch' runs in this network namespace already");
	events = inotify_init1(IN_CLOEXEC);
	if (inotify_add_watch(events, "/etc", CHANGES) < 0 ||
	    inotify_add_watch(events, RUN_DIR, IN_ATTRIB) < 0)
		note("cannot watch /etc (%s), so changes are only polled", strerror(errno));

	for (;;) {
		const void *mark = memory_mark();
		int64_t period_ms = module_status().reauth_ms;

		inotify_add_watch(events, config_dir(), CHANGES | IN_MASK_ADD);
		status = run_round(claim);
		status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SYSTEM;
		if (status == UNLOADED)
			return;
		/* A round that fails tells nothing, and is soon repeated. */
		if (status && status != IN_FLEET)
			period_ms = 0;
		else
			in_fleet = status == IN_FLEET;
		period_ms = MAX(MIN_PERIOD_MS, MIN(period_ms, MAX_PERIOD_MS));
		if (in_fleet && (!ms_until(due) || ms_until(due) > period_ms)) {
			due = now_ms() + period_ms;
			start_errand(&publisher, publisher_run, claim);
			start_errand(&tender, tend_roster, claim);
		}
		await_change(events, in_fleet ? due : now_ms() + period_ms);
		memory_release(mark);
	}
}
