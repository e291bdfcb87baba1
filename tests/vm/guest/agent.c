// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The guest's process 1: runs one command, and carries its standard streams, the kernel's log and
 * its exit status over a virtio port. The host's end is runner/channel.py.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PORT_PATH		"/dev/vport0p1"
#define FRAME_MAX		16384
#define SYSLOG_ACTION_READ_ALL	3
#define SYSLOG_ACTION_SIZE	10

/* An empty STREAM_STDIN frame from us asks for the input, and one from the host ends it. */
enum stream { STREAM_STDIN, STREAM_STDOUT, STREAM_STDERR, STREAM_LOG, STREAM_STATUS };

struct header {
	uint32_t stream;
	uint32_t length;
};

struct frame {
	struct header header;
	char data[FRAME_MAX];
};

static int port;

static void write_all(int fd, const void *data, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t count = write(fd, (const char *)data + done, length - done);

		if (count < 0)
			err(1, "write");
		done += count;
	}
}

static void receive(void *data, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t count = read(port, (char *)data + done, length - done);

		if (count < 0)
			err(1, "read");
		if (!count)	/* The port does not know yet that the host is connected. */
			usleep(1000);
		done += count;
	}
}

static void send_frame(enum stream stream, const void *data, uint32_t length)
{
	struct header header = { stream, length };

	write_all(port, &header, sizeof(header));
	write_all(port, data, length);
}

static void open_port(void)
{
	while ((port = open(PORT_PATH, O_RDWR | O_CLOEXEC)) < 0) {
		if (errno != ENOENT && errno != ENXIO)
			err(1, PORT_PATH);
		usleep(1000);
	}
}

/* Any user may reopen the pipe, as /dev/stdout and its like do. */
static void make_pipe(int ends[2])
{
	if (pipe2(ends, O_CLOEXEC) || fchmod(ends[0], 0666))
		err(1, "pipe");
}

static pid_t fork_or_exit(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	return pid;
}

/* Returns the command's standard input, fed by a process of its own that is free to block. */
static int start_input(void)
{
	struct frame frame;
	int ends[2];

	send_frame(STREAM_STDIN, "", 0);
	make_pipe(ends);
	if (fork_or_exit()) {
		close(ends[1]);
		return ends[0];
	}
	close(ends[0]);
	for (;;) {
		receive(&frame.header, sizeof(frame.header));
		if (!frame.header.length || frame.header.length > FRAME_MAX)
			_exit(0);
		receive(frame.data, frame.header.length);
		write_all(ends[1], frame.data, frame.header.length);
	}
}

static pid_t start_command(char **argv, int in, int out, int error)
{
	pid_t pid = fork_or_exit();
	sigset_t none;

	if (pid)
		return pid;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	if (dup2(in, STDIN_FILENO) < 0 || dup2(out, STDOUT_FILENO) < 0 ||
	    dup2(error, STDERR_FILENO) < 0)
		err(126, "dup2");
	execvp(argv[0], argv);
	err(errno == ENOENT ? 127 : 126, "%s", argv[0]);
}

/* Sends what the pipe holds now: a daemon left behind may never close it, nor stop writing. */
static void forward(enum stream stream, int fd)
{
	char data[FRAME_MAX];
	int waiting;

	if (ioctl(fd, FIONREAD, &waiting))
		err(1, "FIONREAD");
	while (waiting > 0) {
		ssize_t count = read(fd, data, sizeof(data));

		if (count <= 0)
			err(1, "read");
		send_frame(stream, data, count);
		waiting -= (int)count;
	}
}

/* Reaps orphans too. Returns the command's status as a shell would, or -1 while it runs. */
static int reap(int signals, pid_t command)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(signals, &info, sizeof(info)) < 0)
		err(1, "signalfd");
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == command)
			return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return -1;
}

static int watch_children(void)
{
	sigset_t set;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (fd < 0)
		err(1, "signalfd");
	return fd;
}

static uint8_t supervise(pid_t command, int signals, int out, int error)
{
	struct pollfd fds[] = { { signals, POLLIN, 0 }, { out, POLLIN, 0 }, { error, POLLIN, 0 } };
	int status = -1;

	while (status < 0) {
		if (poll(fds, sizeof(fds) / sizeof(fds[0]), -1) < 0 && errno != EINTR)
			err(1, "poll");
		if (fds[0].revents)
			status = reap(signals, command);
		forward(STREAM_STDOUT, out);
		forward(STREAM_STDERR, error);
	}
	return status;
}

static void send_kernel_log(void)
{
	int length = klogctl(SYSLOG_ACTION_SIZE, NULL, 0);
	char *log = length > 0 ? malloc(length) : NULL;

	length = log ? klogctl(SYSLOG_ACTION_READ_ALL, log, length) : -1;
	if (length < 0)
		err(1, "cannot read the kernel's log");
	send_frame(STREAM_LOG, log, length);
	free(log);
}

int main(int argc, char **argv)
{
	int in, out[2], error[2], signals;
	uint8_t status;

	if (argc < 2)
		errx(2, "usage: agent COMMAND [ARG...]");
	open_port();
	signals = watch_children();
	in = start_input();
	make_pipe(out);
	make_pipe(error);
	status = supervise(start_command(argv + 1, in, out[1], error[1]), signals, out[0], error[0]);

	sync();
	send_kernel_log();
	send_frame(STREAM_STATUS, &status, sizeof(status));
	for (;;)
		pause();
}
