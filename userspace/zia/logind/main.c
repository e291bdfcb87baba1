// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * zia-logind: tells the user's volumes when logind locks or unlocks one of the user's sessions.
 * It is apart from zia so that zia needs no libsystemd.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <systemd/sd-bus.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "common/command.h"
#include "common/memory.h"
#include "common/report.h"
#include "zia/volume/mounts.h"

#define LOGIND		"org.freedesktop.login1"
#define SESSION		LOGIND ".Session"
#define OWN_SESSION	"/org/freedesktop/login1/session/auto"

static sd_bus *bus;
static bool is_locked;

static int logind_check(int result, const char *what)
{
	errno = -result;
	if (result < 0)
		die(STATUS_NOT_READY, "cannot %s: %s", what, strerror(errno));
	return result;
}

static void set_locked(bool locked)
{
	const void *mark = memory_mark();

	is_locked = locked;
	mounts_tell_screen(locked);
	memory_release(mark);
}

/* Anyone can address a signal to us, whatever sender the match names. */
static bool is_from_logind(sd_bus_message *signal)
{
	sd_bus_creds *creds = NULL;
	const char *owner;
	bool same = sd_bus_get_name_creds(bus, LOGIND, SD_BUS_CREDS_UNIQUE_NAME, &creds) >= 0 &&
		    sd_bus_creds_get_unique_name(creds, &owner) >= 0 &&
		    !strcmp(owner, sd_bus_message_get_sender(signal) ?: "");

	sd_bus_creds_unref(creds);
	return same;
}

static bool is_ours(const char *session)
{
	sd_bus_message *reply = NULL;
	const char *path;
	uint32_t uid;
	bool ours = sd_bus_get_property(bus, LOGIND, session, SESSION, "User", NULL, &reply,
					"(uo)") >= 0 &&
		    sd_bus_message_read(reply, "(uo)", &uid, &path) > 0 && uid == geteuid();

	sd_bus_message_unref(reply);
	return ours;
}

/* What a PropertiesChanged signal says of LockedHint: 1, 0, or -1 for nothing. */
static int changed_hint(sd_bus_message *signal)
{
	const char *name;
	int hint;

	if (sd_bus_message_read(signal, "s", &name) <= 0 || strcmp(name, SESSION) != 0 ||
	    sd_bus_message_enter_container(signal, 'a', "{sv}") <= 0)
		return -1;
	while (sd_bus_message_enter_container(signal, 'e', "sv") > 0 &&
	       sd_bus_message_read(signal, "s", &name) > 0) {
		if (!strcmp(name, "LockedHint"))
			return sd_bus_message_read(signal, "v", "b", &hint) > 0 ? hint : -1;
		if (sd_bus_message_skip(signal, "v") < 0 ||
		    sd_bus_message_exit_container(signal) < 0)
			break;
	}
	return -1;
}

/* A desktop that is locked or unlocked at its keyboard only sets the hint. */
static int on_signal(sd_bus_message *signal, void *arg, sd_bus_error *error)
{
	int locked = -1;

	(void)arg;
	(void)error;
	if (sd_bus_message_is_signal(signal, SESSION, "Lock"))
		locked = 1;
	else if (sd_bus_message_is_signal(signal, SESSION, "Unlock"))
		locked = 0;
	else if (sd_bus_message_is_signal(signal, NULL, "PropertiesChanged"))
		locked = changed_hint(signal);
	if (locked >= 0 && is_from_logind(signal) && is_ours(sd_bus_message_get_path(signal)))
		set_locked(locked);
	return 0;
}

int main(int argc, char **argv)
{
	struct pollfd waits[2];
	int hint;

	(void)argv;
	program_start("zia-logind");
	if (argc > 1)
		die(STATUS_USAGE, "it takes no arguments; run 'systemctl --user start zia-logind'");
	logind_check(sd_bus_open_system(&bus), "reach the system bus");
	logind_check(sd_bus_match_signal(bus, NULL, LOGIND, NULL, NULL, NULL, on_signal, NULL),
		     "listen to logind");
	waits[0].fd = logind_check(sd_bus_get_fd(bus), "listen to logind");
	waits[1] = (struct pollfd){ open(MOUNT_TABLE, O_RDONLY | O_CLOEXEC), POLLPRI, 0 };
	if (sd_bus_get_property_trivial(bus, LOGIND, OWN_SESSION, SESSION, "LockedHint", NULL, 'b',
					&hint) >= 0)
		set_locked(hint);
	sd_notify(0, "READY=1");

	for (;;) {
		while (logind_check(sd_bus_process(bus, NULL), "read from the system bus"))
			;
		waits[0].events = (short)logind_check(sd_bus_get_events(bus),
						      "read from the system bus");
		if (poll(waits, ARRAY_SIZE(waits), -1) < 0 && errno != EINTR)
			die_errno("cannot wait for logind");
		/* A volume may have been mounted behind the locked screen. */
		if (waits[1].revents && is_locked)
			set_locked(true);
	}
}
