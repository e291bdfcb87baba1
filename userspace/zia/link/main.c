// SPDX-License-Identifier: GPL-2.0-or-later
/* Starts the relays, and reloads when the host's files change. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/command.h"
#include "common/daemon.h"
#include "common/file.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "links.h"
#include "plugs.h"
#include "unlocker.h"
#include "zia/shared/daemon.h"
#include "zia/shared/host.h"
#include "zia/shared/places.h"
#include "zia/shared/sighting.h"

#define BACKGROUND_LOG	"/run/zia-link.log"
/* An editor saves in several steps, and the file may be missing in between. */
#define SETTLE_MS	100

enum { FD_SIGNALS, FD_FILES, FD_UNLOCKER, FD_PLUGS, FD_COUNT = FD_PLUGS + PLUGS_FDS };
enum option { OPT_BACKGROUND, OPT_HELP, OPT_VERSION, OPT_COUNT };

static const struct option_row options[OPT_COUNT] = {
	[OPT_BACKGROUND] = { "background", NULL, "return once it relays; log to " BACKGROUND_LOG,
			     false },
	[OPT_HELP] = { "help", NULL, "show this help", false },
	[OPT_VERSION] = { "version", NULL, "show the version", false },
};

static void print_help(void)
{
	printf("Usage: zia-link [OPTION...]\n\n"
	       "For root. Carries encrypted datagrams between the kernel and the tokens.\n\n"
	       "Each line of /etc/zia/tokens is a user, a token's key and the token's address.\n"
	       "'zia pair' writes them, and changes apply at once. $ZIA_HOST moves the folder.\n"
	       "\nOptions:\n");
	options_print_help(OPT(BACKGROUND) | OPT(HELP) | OPT(VERSION));
}

static int watch_files(void)
{
	int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);

	if (fd < 0 || inotify_add_watch(fd, host_folder(),
					IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE) < 0)
		die_errno("cannot watch '%s'", host_folder());
	return fd;
}

/* Names that begin with a dot are locks. */
static bool have_changed(struct pollfd *files)
{
	_Alignas(struct inotify_event) char events[4096];
	const struct inotify_event *event;
	bool have = false;
	ssize_t len;

	while (poll(files, 1, have ? SETTLE_MS : 0) > 0 &&
	       (len = read(files->fd, events, sizeof(events))) > 0) {
		for (ssize_t at = 0; at < len; at += (ssize_t)(sizeof(*event) + event->len)) {
			event = (const void *)(events + at);
			have |= !event->len || *event->name != '.';
		}
	}
	return have;
}

/* Returns false if it is time to stop. */
static bool await_change(int signals, int files, int unlocker)
{
	struct pollfd fds[FD_COUNT] = {
		[FD_SIGNALS] = { signals, POLLIN, 0 },
		[FD_FILES] = { files, POLLIN, 0 },
		[FD_UNLOCKER] = { unlocker, POLLIN, 0 },
	};
	struct signalfd_siginfo caught;

	for (;;) {
		plugs_watch(fds + FD_PLUGS);
		if (TEMP_FAILURE_RETRY(poll(fds, FD_COUNT, -1)) < 0)
			die_errno("cannot wait for changes");
		if (fds[FD_SIGNALS].revents)
			return read(signals, &caught, sizeof(caught)) > 0 &&
			       caught.ssi_signo == SIGHUP;
		if (fds[FD_FILES].revents && have_changed(&fds[FD_FILES]))
			return true;
		if (fds[FD_UNLOCKER].revents)
			unlocker_serve(unlocker);
		plugs_serve(fds + FD_PLUGS);
	}
}

static void link_run(void)
{
	int signals, files, unlocker;

	if (geteuid())
		die(STATUS_REFUSED, "only root may say which token stands for which user");
	if (option(OPT_BACKGROUND)) {
		closefrom(STDERR_FILENO + 1);
		daemon_detach();
	}
	kernel();
	folder_make(host_folder(), 0755);
	if (!daemon_claim(host_path(HOST_LINK_LOCK)))
		die(STATUS_CONFLICT, "it is running already for '%s'", host_folder());
	signals = daemon_signals();
	files = watch_files();
	unlocker = unlocker_listen();
	folder_make(xformat("%s/" SIGHTINGS_FOLDER, run_folder()), 0700);
	plugs_init();

	links_reload();
	daemon_ready(BACKGROUND_LOG);
	for (plugs_look(); await_change(signals, files, unlocker); plugs_look())
		links_reload();
}

int main(int argc, char **argv)
{
	program_start("zia-link");
	options_parse(options, OPT_COUNT, argc, argv);
	if (option(OPT_VERSION))
		printf("zia-link %s\n", VERSION);
	else if (option(OPT_HELP))
		print_help();
	else if (operand(0))
		die(STATUS_USAGE, "it takes no operands; see 'zia-link --help'");
	else
		link_run();
	output_finish();
	return STATUS_OK;
}
