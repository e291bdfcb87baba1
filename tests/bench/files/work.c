// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: work JOB [NUMBER...]
 *        work run COMMAND...
 *
 * Does one job in the current directory. Prints the nanoseconds that passed, how many of them the
 * processor was idle, and the KiB that were read from disks.
 */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sqlite3.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BLOCK_WORDS	512
#define LARGE_BLOCKS	256
#define RECORD_SIZE	100
#define FILLER		'x'
/* Long enough for a silent token's session to end, and for all that follows. */
#define ABSENCE_SECONDS	4

static uint64_t block[BLOCK_WORDS];
static uint64_t large[LARGE_BLOCKS][BLOCK_WORDS];
static long count, size;
static char **command;

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void expect(long found, long wanted, const char *what)
{
	if (found != wanted)
		errx(1, "%s: %ld, where %ld was expected", what, found, wanted);
}

static void write_blocks(void)
{
	int fd = must(open("bulk", O_WRONLY | O_CREAT | O_EXCL, 0644), "open");

	for (long i = 0; i < count; i++) {
		block[0] = i;
		block[BLOCK_WORDS - 1] = ~i;
		expect(write(fd, block, sizeof(block)), sizeof(block), "write");
	}
	must(fsync(fd), "fsync");
	must(close(fd), "close");
}

static void read_blocks(void)
{
	int fd = must(open("bulk", O_RDONLY), "open");

	for (long i = 0; i < count; i++) {
		expect(read(fd, block, sizeof(block)), sizeof(block), "read");
		expect(block[0], i, "a block's first word");
		expect(block[BLOCK_WORDS - 1], ~i, "a block's last word");
	}
	close(fd);
}

static void write_large(void)
{
	int fd = must(open("bulk", O_WRONLY | O_CREAT | O_EXCL, 0644), "open");

	for (long i = 0; i < count; i++) {
		for (long k = 0; k < LARGE_BLOCKS; k++)
			large[k][0] = i * LARGE_BLOCKS + k;
		expect(write(fd, large, sizeof(large)), sizeof(large), "write");
	}
	must(fsync(fd), "fsync");
	must(close(fd), "close");
}

static void read_large(void)
{
	int fd = must(open("bulk", O_RDONLY), "open");

	for (long i = 0; i < count; i++) {
		expect(read(fd, large, sizeof(large)), sizeof(large), "read");
		for (long k = 0; k < LARGE_BLOCKS; k++)
			expect(large[k][0], i * LARGE_BLOCKS + k, "a block's first word");
	}
	close(fd);
}

/* Among @size blocks, which is a power of two. It comes to none twice. */
static long next_block(long index)
{
	return (index * 1103515245 + 12345) % size;
}

static void read_random(void)
{
	int fd = must(open("bulk", O_RDONLY), "open");

	for (long i = 0, at = next_block(0); i < count; i++, at = next_block(at)) {
		expect(pread(fd, block, sizeof(block), at * sizeof(block)), sizeof(block), "read");
		expect(block[0], at, "a block's first word");
	}
	close(fd);
}

static void write_random(void)
{
	int fd = must(open("bulk", O_WRONLY), "open");

	for (long i = 0, at = next_block(0); i < count; i++, at = next_block(at))
		expect(pwrite(fd, block, sizeof(block), at * sizeof(block)), sizeof(block),
		       "write");
	must(fsync(fd), "fsync");
	must(close(fd), "close");
}

static void append_records(void)
{
	int fd = must(open("log", O_WRONLY | O_CREAT | O_APPEND, 0644), "open");

	for (long i = 0; i < count; i++) {
		expect(write(fd, block, RECORD_SIZE), RECORD_SIZE, "write");
		must(fsync(fd), "fsync");
	}
	must(close(fd), "close");
}

/* With SQLite's defaults: a rollback journal, and full syncs. */
static void commit_rows(void)
{
	const char *sql = "CREATE TABLE t (x)";
	sqlite3 *database;

	expect(sqlite3_open("database", &database), SQLITE_OK, "opening the database");
	for (long i = 0; i <= count; i++, sql = "INSERT INTO t VALUES (zeroblob(100))")
		expect(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK, sql);
	expect(sqlite3_close(database), SQLITE_OK, "closing the database");
}

static void make_file(const char *path)
{
	int fd = must(open(path, O_WRONLY | O_CREAT | O_EXCL, 0644), path);

	if (size < 0 || size > (long)sizeof(block))
		errx(2, "a file has from 0 to %zu bytes", sizeof(block));
	if (size)
		expect(write(fd, block, size), size, "write");
	must(close(fd), "close");
}

static void make_files(void)
{
	char path[64];

	for (long i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "file-%ld", i);
		make_file(path);
	}
	sync();
}

static void make_directories(void)
{
	char path[64];

	for (long i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "dir-%ld", i);
		must(mkdir(path, 0755), path);
		snprintf(path, sizeof(path), "dir-%ld/file", i);
		make_file(path);
	}
	sync();
}

static void read_file(int parent, const char *name)
{
	int fd = must(openat(parent, name, O_RDONLY), name);

	memset(block, 0, sizeof(block[0]));
	expect(read(fd, block, sizeof(block)), size, "read");
	expect(*(char *)block, FILLER, "a file's first byte");
	close(fd);
}

/* As find(1) does, it lists a directory and then examines each entry. Returns the files found. */
static long scan_directory(int parent, const char *name)	/* NOLINT(misc-no-recursion) */
{
	int fd = must(openat(parent, name, O_RDONLY | O_DIRECTORY), name);
	DIR *dir = fdopendir(fd);
	const struct dirent *entry;
	struct stat status;
	long files = 0;

	if (!dir)
		err(1, "%s", name);
	while ((entry = readdir(dir))) {
		if (entry->d_name[0] == '.')
			continue;
		must(fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW), entry->d_name);
		if (S_ISDIR(status.st_mode)) {
			files += scan_directory(fd, entry->d_name);
		} else {
			expect(status.st_size, size, "a file's size");
			if (size)
				read_file(fd, entry->d_name);
			files++;
		}
	}
	closedir(dir);
	return files;
}

static void scan(void)
{
	expect(scan_directory(AT_FDCWD, "."), count, "files found");
}

/* The first number is the token's pid. */
static void depart(void)
{
	if (count <= 1)
		errx(2, "depart needs the token's pid");
	must(kill(count, SIGSTOP), "kill");
	sleep(ABSENCE_SECONDS);
}

static void run(void)
{
	int status;
	pid_t child;

	if (!command[0] || posix_spawnp(&child, command[0], NULL, NULL, command, environ))
		errx(1, "the command cannot be run");
	must(waitpid(child, &status, 0), "waitpid");
	expect(status, 0, "the command's status");
	sync();
}

static const struct job {
	const char *name;
	void (*run)(void);
} jobs[] = {
	{ "write", write_blocks },
	{ "read", read_blocks },
	{ "write-large", write_large },
	{ "read-large", read_large },
	{ "write-random", write_random },
	{ "read-random", read_random },
	{ "append", append_records },
	{ "commit", commit_rows },
	{ "files", make_files },
	{ "directories", make_directories },
	{ "scan", scan },
	{ "depart", depart },
	{ "run", run },
	{}
};

/* The first number on the first line that has @label. */
static long counter(const char *path, const char *label)
{
	FILE *file = fopen(path, "r");
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		if (!strstr(line, label))
			continue;
		fclose(file);
		return strtol(line + strcspn(line, "0123456789"), NULL, 10);
	}
	errx(1, "%s does not show %s", path, label);
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void measure(const struct job *job)
{
	long fetched = counter("/proc/vmstat", "pgpgin");
	long idle = counter("/proc/timer_list", "idle_sleeptime");
	long elapsed = now();

	job->run();
	elapsed = now() - elapsed;
	idle = counter("/proc/timer_list", "idle_sleeptime") - idle;
	printf("%ld %ld %ld\n", elapsed, idle, counter("/proc/vmstat", "pgpgin") - fetched);
}

int main(int argc, char **argv)
{
	count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	size = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
	memset(block, FILLER, sizeof(block));
	memset(large, FILLER, sizeof(large));

	for (const struct job *job = jobs; argc > 1 && job->name; job++) {
		if (strcmp(job->name, argv[1]) != 0)
			continue;
		command = argv + 2;
		measure(job);
		return 0;
	}
	errx(2, "usage: work JOB [NUMBER...], or work run COMMAND...");
}
