// SPDX-License-Identifier: GPL-2.0-or-later
/* WireGuard proves the host and the signature proves the roster, so no user's key takes part. */
#include <fcntl.h>
#include <grp.h>
#include <net/if.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "authority.h"
#include "common/clock.h"
#include "netauth/config.h"
#include "netauth/members/lines.h"
#include "netauth/members/update.h"
#include "netauth/plan.h"
#include "netauth/stream.h"
#include "netauth/threads.h"
#include "publisher.h"

#define NOBODY		65534
#define MAX_HOSTS	256
#define CHECK_MS	5000
#define CHUNK		65536

static const char *roster_path;

static bool has_same_end(int file, const char *question)
{
	char end[ROSTER_END_SIZE];
	struct stat st;

	return !fstat(file, &st) &&
	       pread(file, end, sizeof(end), st.st_size - (off_t)sizeof(end)) == sizeof(end) &&
	       !memcmp(end, question, sizeof(end));
}

static bool send_roster(int connection, int file)
{
	char chunk[CHUNK];
	ssize_t len;

	while ((len = read(file, chunk, sizeof(chunk))) > 0)
		if (!stream_write(connection, bytes_of(chunk, len), now_ms() + ROSTER_PATIENCE_MS))
			return false;
	return !len;
}

static void answer_host(int connection)
{
	uint64_t deadline = now_ms() + ROSTER_PATIENCE_MS;
	char question[ROSTER_END_SIZE];
	bool ok = false;
	int file = -1;

	if (stream_read(connection, question, sizeof(question), deadline) == sizeof(question))
		file = open(roster_path, O_RDONLY | O_CLOEXEC);
	if (file >= 0) {
		ok = has_same_end(file, question) ?
		     stream_write(connection, bytes_of_string(ROSTER_UNCHANGED), deadline) :
		     send_roster(connection, file);
		close(file);
	}
	if (ok)
		close(connection);
	else
		stream_reset(connection);
}

static int listen_in_tunnel(struct prefix address, const char *interface)
{
	struct sockaddr_storage name;
	socklen_t len = prefix_to_socket(address, ROSTER_PORT, &name);
	int fd = stream_socket(name.ss_family, interface);
	const int on = 1;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, (struct sockaddr *)&name, len) || listen(fd, SOMAXCONN))
		die_errno("cannot offer the roster on port %d of %s", ROSTER_PORT,
			  prefix_text(address));
	return fd;
}

void publisher_run(void)
{
	const struct enrolled *own = enrolled_read(true);
	const char *interface = is_authority(own) ? tunnel_interface(own) : "";
	unsigned int index = if_nametoindex(interface);
	pid_t watcher = getppid();
	struct threads threads;
	int listener;

	if (!index || !own->authority->host.addresses.count)
		return;
	roster_path = config_file(ROSTER_FILE);
	listener = listen_in_tunnel(own->authority->host.addresses.at[0], interface);
	threads_init(&threads, answer_host, MAX_HOSTS);
	if (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY) ||
	    prctl(PR_SET_PDEATHSIG, SIGKILL))
		die_errno("cannot give up root");
	while (getppid() == watcher && if_nametoindex(interface) == index) {
		int connection = threads_accept(&threads, listener, CHECK_MS);

		if (connection >= 0)
			threads_start(&threads, connection);
	}
}
