// SPDX-License-Identifier: GPL-2.0-or-later
/* The listener of 'netauth serve'. It is not root, and never holds a connection. */
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <netauth.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/account.h"
#include "common/clock.h"
#include "netauth/background.h"
#include "netauth/commands.h"
#include "netauth/module.h"
#include "netauth/process.h"
#include "netauth/threads.h"
#include "pam.h"
#include "worker.h"

static void set_capabilities(uint32_t mask)
{
	struct __user_cap_header_struct head = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[2] = { { .effective = mask, .permitted = mask } };

	if (syscall(SYS_capset, &head, sets))
		die_errno("cannot drop capabilities");
}

/* It keeps the right to bind a low port. */
static void serve_become(const char *name)
{
	uid_t uid = user_parse(name);
	const struct passwd *user = getpwuid(uid);
	gid_t gid;

	if (uid == geteuid())
		return;
	need_root("give --user");
	if (!user)
		die(STATUS_NOT_FOUND, "there is no user '%s'; make the account first", name);
	gid = user->pw_gid;
	if (prctl(PR_SET_KEEPCAPS, 1) || initgroups(xformat("%s", user->pw_name), gid) ||
	    setresgid(gid, gid, gid) || setresuid(uid, uid, uid) || prctl(PR_SET_KEEPCAPS, 0))
		die_errno("cannot become %s", name);
	set_capabilities(1U << CAP_NET_BIND_SERVICE);
}

static const char *find_program(const char *name)
{
	char *rest = xformat("%s", getenv("PATH") ?: DEFAULT_PATH), *dir;
	struct stat st;

	/* The users may reach a file that the listener cannot. */
	if (strchr(name, '/') && stat(name, &st) && errno != EACCES)
		die_errno("cannot find the command '%s'", name);
	if (strchr(name, '/'))
		return name;
	while ((dir = strtok_r(rest, ":", &rest))) {
		const char *path = xformat("%s/%s", dir, name);

		if (!stat(path, &st) && S_ISREG(st.st_mode) && (st.st_mode & 0111))
			return path;
	}
	die(STATUS_NOT_FOUND, "cannot find the command '%s' in PATH", name);
}

static struct job describe_job(void)
{
	LIST(const char *) argv = { 0 };

	for (size_t i = 1; operand(i - 1); i++)
		list_add(argv, operand(i));
	return (struct job){
		.path = find_program(operand(1)),
		.argv = (char **)argv.at,
		.limit = option_number(OPT_LIMIT, 1, INT32_MAX, DEFAULT_LIMIT),
		.idle_ms = 1000 * option_duration(OPT_IDLE, DAY, 0),
		.pam = -1,
	};
}

static void check_mode(const struct job *job)
{
	uint32_t period_ms = module_status().reauth_ms;

	if (option(OPT_PER_USER))
		options_check("serve --per-user", OPT(PER_CONNECTION), 0);
	else
		options_check("serve without --per-user", OPT(IDLE), 0);
	if (job->idle_ms > period_ms)
		die(STATUS_USAGE, "an idle user's processes are killed once the session ends; for "
		    "so long an --idle, raise the policy's 'reauthenticate' from %u ms", period_ms);
}

/* A listener that may not change user would otherwise fail only when the first one came. */
static void check_privilege(int listener)
{
	int reservation = pre_accept(listener, NULL, NETAUTH_CLOEXEC);

	if (reservation != -EAGAIN)
		close(need(reservation));
}

/* Workers get a pipe as standard error, so that no remote user holds our terminal or log. */
static void pass_on_errors(int pipe)
{
	char text[4096], *rest = text, *line;
	ssize_t len = read(pipe, text, sizeof(text) - 1);

	text[len > 0 ? len : 0] = '\0';
	while ((line = strtok_r(rest, "\n", &rest)))
		note("worker: %s", line);
}

static void start_worker(struct children *children, const struct job *job, int listener, uid_t uid,
			 int reservation, const int errors[2])
{
	if (!children_fork(children)) {
		int null = open("/dev/null", O_RDWR | O_CLOEXEC);

		if (setsid() < 0 || dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0 ||
		    dup2(errors[1], STDERR_FILENO) < 0)
			die_errno("cannot prepare a worker");
		close(null);
		close(errors[0]);
		close(errors[1]);
		if (option(OPT_PER_USER))
			run_per_user(job, listener, uid, reservation);
		run_per_connection(job, listener, uid, reservation);
	}
	close(reservation);
}

void cmd_serve(void)
{
	int flags = NETAUTH_CLOEXEC | NETAUTH_NONBLOCK, listener, reservation, errors[2];
	struct job job = describe_job();
	struct children children;
	uid_t uid;

	closefrom(STDERR_FILENO + 1);
	need(device_ready("serve"));
	need(device_is_current("serve"));
	check_mode(&job);
	if (option(OPT_PAM)) {
		need_root("give --pam");
		job.pam = pam_start_helper(option(OPT_PAM));
	}
	if (option(OPT_USER))
		serve_become(option(OPT_USER));
	if (!geteuid() || !getuid())
		die(STATUS_REFUSED, "a listener does not run as root; give --user with the account "
		    "that the policy lets serve");
	if (option(OPT_PER_CONNECTION))
		flags |= NETAUTH_PER_CONNECTION;
	listener = need(netauth_listen(option(OPT_ADDRESS), operand(0), flags));
	set_capabilities(0);
	/* The mode lets a command open /dev/stderr. */
	if (pipe2(errors, O_CLOEXEC) || fchmod(errors[1], 0622))
		die_errno("cannot make a pipe");

	children_start(&children, option(OPT_PER_CONNECTION) ? job.limit : UINT32_MAX);
	check_privilege(listener);
	background_if_asked();

	for (;;) {
		struct pollfd fds[] = { { listener, POLLIN, 0 }, { errors[0], POLLIN, 0 } };

		children_poll(&children, fds, ARRAY_SIZE(fds));
		if (fds[1].revents)
			pass_on_errors(errors[0]);
		if (!fds[0].revents)
			continue;
		reservation = pre_accept(listener, &uid, NETAUTH_CLOEXEC);
		if (reservation >= 0)
			start_worker(&children, &job, listener, uid, reservation, errors);
		else if (reservation == -EMFILE || reservation == -ENFILE || reservation == -ENOMEM)
			note_and_pause(netauth_error());
		else if (reservation != -EAGAIN)
			need(reservation);
	}
}
