// SPDX-License-Identifier: GPL-2.0-or-later
/* The daemon: one thread, and a loop that waits for nothing but its descriptors. */
#include <errno.h>
#include <sodium.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "channels.h"
#include "commands.h"
#include "common/clock.h"
#include "common/daemon.h"
#include "common/memory.h"
#include "common/report.h"
#include "control.h"
#include "delivery.h"
#include "door.h"
#include "guesses.h"
#include "handshake.h"
#include "secure-memory.h"
#include "session.h"
#include "zia/shared/daemon.h"
#include "zia/shared/places.h"

/* After so many datagrams, the owner and the other socket have their turn. */
#define BATCH		64
#define EXPIRY_MS	10000

enum {
	FD_SIGNALS,
	FD_TIMER,
	FD_NETWORK,
	FD_CHANNELS = FD_NETWORK + NETWORK_SOCKETS,
	FD_CONTROL = FD_CHANNELS + CHANNELS_FDS,
	FD_COUNT = FD_CONTROL + CONTROL_FDS
};

static const struct {
	uint8_t type;
	size_t size;	/* 0 if it varies */
	void (*take)(const struct peer *peer, struct bytes datagram);
} types[] = {
	{ NCR_WIRE_DATA, 0, session_on_data },
	{ NCR_WIRE_HELLO, sizeof(struct ncr_wire_hello), handshake_on_hello },
	{ WIRE_KNOCK, sizeof(struct wire_knock), handshake_on_knock },
	{ NCR_WIRE_FINISH, sizeof(struct ncr_wire_finish), handshake_on_finish },
	{ WIRE_OFFER, sizeof(struct wire_offer), approval_on_offer },
	{ WIRE_REVEAL, sizeof(struct wire_reveal), approval_on_reveal },
	{ WIRE_PIECE, sizeof(struct wire_piece), delivery_on_piece },
};

static void run_receive(bool (*receive)(int, struct peer *, struct bytes *), int which)
{
	struct ncr_wire_header header;
	struct bytes datagram;
	struct peer peer;

	for (int i = 0; i < BATCH && receive(which, &peer, &datagram); i++) {
		if (!wire_header_parse(&header, datagram))
			continue;
		for_each_row(row, types)
			if (row->type == header.type && (!row->size || row->size == datagram.len))
				row->take(&peer, datagram);
	}
}

/* Returns false when the daemon is to stop. */
static bool run_turn(int signals)
{
	static uint64_t expired_at;
	struct pollfd fds[FD_COUNT] = {
		[FD_SIGNALS] = { signals, POLLIN, 0 },
		[FD_TIMER] = { vault_timer(), POLLIN, 0 },
	};

	network_check();
	for (int i = 0; i < NETWORK_SOCKETS; i++)
		fds[FD_NETWORK + i] = (struct pollfd){ network_socket(i), POLLIN, 0 };
	channels_watch(&fds[FD_CHANNELS]);
	control_watch(&fds[FD_CONTROL]);
	if (poll(fds, FD_COUNT, NETWORK_CHECK_MS) < 0 && errno != EINTR)
		die_errno("cannot wait for requests");

	if (fds[FD_TIMER].revents || now_ms() - expired_at >= EXPIRY_MS) {
		expired_at = now_ms();
		vault_time_left();
		sessions_expire();
		handshakes_expire();
	}
	for (int i = 0; i < NETWORK_SOCKETS; i++)
		if (fds[FD_NETWORK + i].revents)
			run_receive(network_receive, i);
	for (int i = 0; i < MAX_CHANNELS; i++)
		if (fds[FD_CHANNELS + i].revents & POLLIN)
			run_receive(channels_receive, i);
	channels_serve(&fds[FD_CHANNELS]);
	return control_serve(&fds[FD_CONTROL]) && !fds[FD_SIGNALS].revents;
}

void cmd_run(void)
{
	const char *folder = token_folder(option(OPT_STATE));
	struct settings settings;
	const void *mark;
	int signals;

	state_inspect(folder);
	settings = settings_read(folder);
	if (option(OPT_BACKGROUND)) {
		syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
		daemon_detach();
	}
	umask(0077);
	if (chdir(folder))
		die_errno("cannot enter '%s'", folder);
	if (!daemon_claim(DAEMON_LOCK))
		die(STATUS_CONFLICT, "the token in '%s' is running already", folder);
	if (sodium_init() < 0)
		die(STATUS_SYSTEM, "cannot start libsodium");

	secure_lock_stack();
	vault_init();
	sessions_init();
	handshakes_init();
	guesses_load();
	door_init();
	network_start(&settings);
	/* Hosts will remember the port that was picked. */
	if (network_settings()->port != settings.port)
		settings_write(".", network_settings());
	signals = daemon_signals();
	control_listen();
	daemon_ready("log");

	for (mark = memory_mark(); run_turn(signals);)
		memory_release(mark);
	vault_lock();
	channels_stop();
	unlink(CONTROL_SOCKET);
}
