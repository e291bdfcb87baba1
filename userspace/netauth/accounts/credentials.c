// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * While the helper is a user, that user can signal it. Nobody may hold up a revocation in that
 * way, so a helper that is stopped or killed is replaced, and the culprit is at last left out.
 */
#include <errno.h>
#include <grp.h>
#include <linux/netauth.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/report.h"
#include "credentials.h"
#include "netauth/process.h"

#define MAX_TRIES 3

static bool add_one(int device, const struct account_state *user)
{
	uid_t uid = user->user->uid;
	gid_t gid = user->groups.at[0];

	return !setgroups(user->groups.count, user->groups.at) && !setresgid(gid, gid, 0) &&
	       !setresuid(uid, uid, 0) && !ioctl(device, NETAUTH_IOC_ADD_CREDENTIALS) &&
	       !setresuid(0, 0, 0);
}

static noreturn void credentials_help(int device, const struct account_state *users, size_t count,
				      volatile size_t *next)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	for (size_t i = *next; i < count; *next = ++i) {
		if (users[i].problem ||
		    (i && !users[i - 1].problem && users[i - 1].user->uid == users[i].user->uid))
			continue;
		if (!add_one(device, &users[i]))
			_exit(errno);
	}
	_exit(0);
}

void credentials_add(int device, struct account_state *users, size_t count)
{
	size_t *next = mmap(NULL, sizeof(*next), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	unsigned int tries = 0;

	if (next == MAP_FAILED)
		die(STATUS_SYSTEM, "out of memory");
	while (*next < count) {
		size_t first = *next;
		pid_t helper = fork();
		int status;

		if (helper < 0)
			die_errno("cannot start a helper");
		if (!helper)
			credentials_help(device, users, count, next);
		status = child_wait(helper, WUNTRACED);
		if (WIFSTOPPED(status)) {
			kill(helper, SIGKILL);
			child_wait(helper, 0);
		}
		if (*next == count)
			break;
		if (WIFEXITED(status)) {
			errno = WEXITSTATUS(status);
			die_errno("cannot register the credentials of %s", users[*next].user->name);
		}
		tries = *next == first ? tries + 1 : 0;
		if (tries == MAX_TRIES) {
			note("%s is left out, as signals keep ending the helper",
			     users[*next].user->name);
			users[(*next)++].problem = "interfering";
			tries = 0;
		}
	}
	munmap(next, sizeof(*next));
}
