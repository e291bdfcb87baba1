// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <security/pam_appl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/account.h"
#include "common/report.h"
#include "netauth/name.h"
#include "netauth/prefix.h"
#include "pam.h"

#define MAX_SETTINGS 32768

enum outcome { REFUSED, ADMITTED, OPENED };

/* The answer to a client's address. */
struct verdict {
	enum outcome outcome;
	mode_t umask;
	char text[MAX_SETTINGS];	/* why it is refused; or the variables, each with its NUL */
};

/* A worker's first message, which brings the socket for the rest. */
struct greeting {
	struct msghdr message;
	struct iovec data;
	char byte;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) +
					      CMSG_SPACE(sizeof(int))];
};

struct session {
	int socket;
	struct ucred worker;
	pam_handle_t *pam;
	bool is_open;
};

static void greeting_init(struct greeting *greeting)
{
	*greeting = (struct greeting){
		.message = {
			.msg_iov = &greeting->data, .msg_iovlen = 1,
			.msg_control = greeting->control,
			.msg_controllen = sizeof(greeting->control),
		},
		.data = { &greeting->byte, 1 },
	};
}

/* Nobody is there to answer a question. What is only said is passed over. */
static int converse(int count, const struct pam_message **messages, struct pam_response **answers,
		    void *unused)
{
	(void)unused;
	for (int i = 0; i < count; i++)
		if (messages[i]->msg_style != PAM_ERROR_MSG &&
		    messages[i]->msg_style != PAM_TEXT_INFO)
			return PAM_CONV_ERR;
	*answers = calloc(count, sizeof(**answers));
	return *answers ? PAM_SUCCESS : PAM_BUF_ERR;
}

/* The modules have set them on this process. The worker's pid is its own while it waits. */
static bool pass_on_limits(const struct session *session)
{
	struct pollfd gone = { .fd = session->socket };
	struct rlimit limit;

	for (int which = 0; which < RLIM_NLIMITS; which++)
		if (poll(&gone, 1, 0) || getrlimit(which, &limit) ||
		    prlimit(session->worker.pid, which, &limit, NULL))
			return false;
	return !setpriority(PRIO_PROCESS, session->worker.pid, getpriority(PRIO_PROCESS, 0));
}

/* Returns the length of the verdict's text, or -1. */
static ssize_t describe_session(const struct session *session, struct verdict *verdict)
{
	size_t len = 0;

	verdict->outcome = OPENED;
	verdict->umask = umask(0);
	umask(verdict->umask);
	for (char **setting = pam_getenvlist(session->pam); setting && *setting; setting++) {
		size_t size = strlen(*setting) + 1;

		if (size > sizeof(verdict->text) - len)
			return -1;
		memcpy(verdict->text + len, *setting, size);
		len += size;
	}
	return pass_on_limits(session) ? (ssize_t)len : -1;
}

static bool judge_connection(struct session *session, const char *address)
{
	static struct verdict verdict;
	int result = pam_set_item(session->pam, PAM_RHOST, address) ?:
		     pam_acct_mgmt(session->pam, PAM_SILENT);
	ssize_t len = 0;

	verdict.outcome = ADMITTED;
	/* No password has been used, so its age is of no account. */
	if (result == PAM_NEW_AUTHTOK_REQD)
		result = PAM_SUCCESS;
	if (!result && !session->is_open) {
		result = pam_open_session(session->pam, PAM_SILENT);
		session->is_open = !result;
		len = result ? 0 : describe_session(session, &verdict);
	}
	if (result) {
		verdict.outcome = REFUSED;
		len = snprintf(verdict.text, sizeof(verdict.text), "%s",
			       pam_strerror(session->pam, result));
	}
	return len >= 0 && send(session->socket, &verdict, offsetof(struct verdict, text) + len,
				MSG_NOSIGNAL) > 0;
}

/* The person behind a shared account. */
static const char *remote_user(const struct session *session)
{
	FILE *file = fopen(xformat("/proc/%d/loginuid", session->worker.pid), "re");
	char text[16];
	uid_t uid = session->worker.uid;

	if (file && fgets(text, sizeof(text), file))
		uid = strtoul(text, NULL, 10);
	if (file)
		fclose(file);
	return user_name(uid);
}

static noreturn void run_session(struct session session, const char *service)
{
	const struct pam_conv conversation = { converse, NULL };
	const struct passwd *account = getpwuid(session.worker.uid);
	char address[INET6_ADDRSTRLEN] = "";
	struct prefix parsed;
	ssize_t len;

	signal(SIGCHLD, SIG_DFL);
	if (!account || !account->pw_uid ||
	    pam_start(service, xformat("%s", account->pw_name), &conversation, &session.pam) ||
	    pam_set_item(session.pam, PAM_TTY, "netauth") ||
	    pam_set_item(session.pam, PAM_RUSER, remote_user(&session)))
		_exit(STATUS_REFUSED);
	while ((len = recv(session.socket, address, sizeof(address) - 1, 0)) > 0) {
		const void *mark = memory_mark();

		address[len] = '\0';
		if (!prefix_parse(address, &parsed) || !judge_connection(&session, address))
			break;
		memory_release(mark);
	}
	if (session.is_open)
		pam_close_session(session.pam, PAM_SILENT);
	pam_end(session.pam, PAM_SUCCESS);
	_exit(STATUS_OK);
}

/* False at the end. There is room for one descriptor, or two on some machines. */
static bool await_greeting(int door, struct session *session)
{
	struct greeting greeting;

	greeting_init(&greeting);
	*session = (struct session){ .socket = -1 };
	if (recvmsg(door, &greeting.message, MSG_CMSG_CLOEXEC) <= 0)
		return false;
	for (struct cmsghdr *part = CMSG_FIRSTHDR(&greeting.message); part;
	     part = CMSG_NXTHDR(&greeting.message, part)) {
		if (part->cmsg_type == SCM_CREDENTIALS)
			memcpy(&session->worker, CMSG_DATA(part), sizeof(session->worker));
		if (part->cmsg_type == SCM_RIGHTS && part->cmsg_len == CMSG_LEN(sizeof(int)))
			memcpy(&session->socket, CMSG_DATA(part), sizeof(int));
	}
	return true;
}

static noreturn void run_helper(int door, const char *service)
{
	int null = open("/dev/null", O_RDWR);
	struct session session;

	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		dup2(null, stream);
	door = dup2(door, STDERR_FILENO + 1);
	setsid();
	signal(SIGCHLD, SIG_IGN);
	for (closefrom(door + 1); await_greeting(door, &session); closefrom(door + 1)) {
		if (session.socket >= 0 && !fork()) {
			close(door);
			run_session(session, service);
		}
	}
	_exit(STATUS_OK);
}

int pam_start_helper(const char *service)
{
	const int on = 1;
	pid_t helper;
	int ends[2];

	/* PAM would fall back on its rules for "other", and say nothing. */
	if (!name_is_valid(service, MAX_NAME) ||
	    (access(xformat("/etc/pam.d/%s", service), F_OK) &&
	     access(xformat("/usr/lib/pam.d/%s", service), F_OK)))
		die(STATUS_NOT_FOUND, "PAM has no service '%s'; see /etc/pam.d", service);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) ||
	    setsockopt(ends[1], SOL_SOCKET, SO_PASSCRED, &on, sizeof(on)))
		die_errno("cannot start PAM's helper");
	helper = fork();
	if (helper < 0)
		die_errno("cannot start PAM's helper");
	if (!helper) {
		close(ends[0]);
		run_helper(ends[1], service);
	}
	close(ends[1]);
	return ends[0];
}

int pam_attach(int helper)
{
	struct greeting greeting;
	struct cmsghdr *rights;
	int ends[2];

	greeting_init(&greeting);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		die_errno("cannot reach PAM's helper");
	rights = CMSG_FIRSTHDR(&greeting.message);
	*rights = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &ends[1], sizeof(int));
	greeting.message.msg_controllen = CMSG_SPACE(sizeof(int));
	if (sendmsg(helper, &greeting.message, MSG_NOSIGNAL) < 0)
		die_errno("cannot reach PAM's helper");
	close(ends[1]);
	close(helper);
	return ends[0];
}

bool pam_admits(int session, const char *address, struct environment *environment)
{
	static struct verdict verdict;
	ssize_t len = send(session, address, strlen(address), MSG_NOSIGNAL);

	if (len > 0)
		len = recv(session, &verdict, sizeof(verdict), 0);
	len -= (ssize_t)offsetof(struct verdict, text);
	if (len < 0 || verdict.outcome == REFUSED) {
		note("PAM refuses uid %u from %s: %.*s", geteuid(), address, len < 0 ? INT32_MAX :
		     (int)len, len < 0 ? "its session has failed" : verdict.text);
		return false;
	}
	if (verdict.outcome == OPENED)
		umask(verdict.umask);
	for (ssize_t at = 0; at < len; at += (ssize_t)strlen(verdict.text + at) + 1)
		environment_put(environment, xformat("%s", verdict.text + at));
	return true;
}
