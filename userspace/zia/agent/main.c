// SPDX-License-Identifier: GPL-2.0-or-later
/* zia-attest. Each token gets a process, so that one that is slow to answer delays no other. */
#include <errno.h>
#include <ncr/token.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/command.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "keeper.h"
#include "zia/attest/status.h"

enum { OPT_HELP, OPT_VERSION };

static const struct option_row options[] = {
	[OPT_HELP] = { "help", NULL, "show this help", false },
	[OPT_VERSION] = { "version", NULL, "show the version", false },
};

static struct child {
	struct child *next;
	uint32_t token;
	pid_t pid;
} *children;

static void start_child(uint32_t token)
{
	pid_t parent = getpid();
	struct child *child;

	for (child = children; child; child = child->next)
		if (child->token == token)
			return;
	child = allocated(malloc(sizeof(*child)));
	*child = (struct child){ children, token, fork() };
	children = child;
	if (child->pid < 0)
		die_errno("cannot start a process");
	if (child->pid)
		return;
	if (!prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() == parent)
		keep_attesting(token);
	exit(STATUS_OK);
}

static void agent_reap(int signals)
{
	struct signalfd_siginfo signal;
	struct child **link, *child;
	int status;
	pid_t pid;

	if (read(signals, &signal, sizeof(signal)) < 0)
		return;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		for (link = &children; *link && (*link)->pid != pid;)
			link = &(*link)->next;
		child = *link;
		if (!child)
			continue;
		*link = child->next;
		attest_status_remove(child->token);
		free(child);
		if (status)
			sleep(1);
	}
}

static noreturn void agent_supervise(void)
{
	struct pollfd fds[2] = { { .events = POLLIN }, { .events = POLLIN } };
	struct ncr_token_status *tokens;
	sigset_t ended;

	sigemptyset(&ended);
	sigaddset(&ended, SIGCHLD);
	fds[0].fd = must(ncr_token_watch(kernel()), "cannot watch the tokens");
	fds[1].fd = sigprocmask(SIG_BLOCK, &ended, NULL) ?: signalfd(-1, &ended, SFD_CLOEXEC);
	if (fds[1].fd < 0)
		die_errno("cannot watch for signals");

	for (;;) {
		ssize_t count = must(ncr_token_list(kernel(), &tokens), "cannot list the tokens");
		const void *mark = memory_mark();

		for (ssize_t i = 0; i < count; i++)
			if (!(tokens[i].now.flags & NCR_TOKEN_LENT))
				start_child(tokens[i].now.token);
		ncr_free(tokens);
		if (TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1)) < 0)
			die_errno("cannot wait");
		if (fds[0].revents)
			take_events(fds[0].fd, 0);
		if (fds[1].revents)
			agent_reap(fds[1].fd);
		memory_release(mark);
	}
}

static noreturn void agent_serve(void)
{
	int lock;

	if (operand(0))
		die(STATUS_USAGE, "it takes no operands; the commands are under 'zia attest'");
	if (geteuid())
		die(STATUS_REFUSED, "only root can attest; run 'sudo systemctl start zia-attest'");
	umask(022);
	lock = attest_status_claim();
	if (lock == -EAGAIN)
		die(STATUS_CONFLICT, "it is running already");
	if (lock < 0)
		die(STATUS_SYSTEM, "cannot write in " ATTEST_RUN_FOLDER ": %s", strerror(-lock));
	agent_supervise();
}

int main(int argc, char **argv)
{
	program_start("zia-attest");
	options_parse(options, ARRAY_SIZE(options), argc, argv);
	if (option(OPT_VERSION)) {
		printf("%s %s\n", program_name, VERSION);
	} else if (option(OPT_HELP)) {
		printf("Usage: zia-attest\n\n"
		       "Keeps proving to each of this host's tokens what it runs, with the TPM\n"
		       "and the IMA log. 'zia status' shows their verdicts.\n\nOptions:\n");
		options_print_help(OPT(HELP) | OPT(VERSION));
	} else {
		agent_serve();
	}
	output_finish();
	return STATUS_OK;
}
