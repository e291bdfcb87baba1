// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Contents and names that follow from a seed, and that never rest in the memory
 * of the process that uses them. Every page starts with the seed's marker. The
 * rest of it depends on its place. Calls return 0, an errno, or WRONG.
 */

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PAGE		4096
#define WORDS		(PAGE / sizeof(uint64_t))
#define MARKER_WORDS	4
#define WRONG		(-1)
#define DETOUR		400	/* bytes of "./" before a name, so that short paths do not reach it */

void marker(uint64_t seed, uint64_t *out);
int store(volatile uint64_t *mapping, uint64_t seed, size_t first, size_t count);
int load(const volatile uint64_t *mapping, uint64_t seed, size_t first, size_t count);
int write_pages(int fd, uint64_t seed, size_t first, size_t count);
int read_pages(int fd, uint64_t seed, size_t first, size_t count);
void name(uint64_t seed, size_t len, char *out);
int use_name(int directory, uint64_t seed, size_t len, int way);
int stream(int fd, int writing, size_t count);

static uint64_t word(uint64_t seed, size_t page, size_t at)
{
	uint64_t x = seed + 0x9e3779b97f4a7c15 * (at < MARKER_WORDS ? at : page * WORDS + at);

	x = (x ^ x >> 31) * 0xd6e8feb86659fd93;
	return x ^ x >> 29;
}

void marker(uint64_t seed, uint64_t *out)
{
	for (size_t at = 0; at < MARKER_WORDS; at++)
		out[at] = word(seed, 0, at);
}

static void fill(volatile uint64_t *data, uint64_t seed, size_t page)
{
	for (size_t at = 0; at < WORDS; at++)
		data[at] = word(seed, page, at);
}

static int check(const volatile uint64_t *data, uint64_t seed, size_t page)
{
	for (size_t at = 0; at < WORDS; at++) {
		if (data[at] != word(seed, page, at))
			return WRONG;
	}
	return 0;
}

int store(volatile uint64_t *mapping, uint64_t seed, size_t first, size_t count)
{
	for (size_t page = first; page < first + count; page++)
		fill(mapping + page * WORDS, seed, page);
	return 0;
}

int load(const volatile uint64_t *mapping, uint64_t seed, size_t first, size_t count)
{
	int result = 0;

	for (size_t page = first; !result && page < first + count; page++)
		result = check(mapping + page * WORDS, seed, page);
	return result;
}

static int outcome(ssize_t done)
{
	if (done < 0)
		return errno;
	return done == PAGE ? 0 : WRONG;
}

int write_pages(int fd, uint64_t seed, size_t first, size_t count)
{
	uint64_t data[WORDS];
	int result = 0;

	for (size_t page = first; !result && page < first + count; page++) {
		fill(data, seed, page);
		result = outcome(pwrite(fd, data, PAGE, (off_t)(page * PAGE)));
	}
	explicit_bzero(data, sizeof(data));
	return result;
}

int read_pages(int fd, uint64_t seed, size_t first, size_t count)
{
	uint64_t data[WORDS];
	int result = 0;

	for (size_t page = first; !result && page < first + count; page++) {
		result = outcome(pread(fd, data, PAGE, (off_t)(page * PAGE)));
		if (!result)
			result = check(data, seed, page);
	}
	explicit_bzero(data, sizeof(data));
	return result;
}

void name(uint64_t seed, size_t len, char *out)
{
	for (size_t at = 0; at < len; at++)
		out[at] = (char)('a' + word(seed, 1, MARKER_WORDS + at) % 26);
}

static int create(int directory, const char *path)
{
	int fd = openat(directory, path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

	return fd < 0 || close(fd);
}

static int rename_away(int directory, const char *path)
{
	return create(directory, path) || renameat(directory, path, directory, "plain");
}

static int rename_onto(int directory, const char *path)
{
	return create(directory, "plain") || renameat(directory, "plain", directory, path);
}

static int miss(int directory, const char *path)
{
	return !faccessat(directory, path, F_OK, 0) || errno != ENOENT;
}

static int follow(int directory, const char *path)
{
	return symlinkat(path, directory, "link") || miss(directory, "link") ||
	       unlinkat(directory, "link", 0);
}

/* @way is a place in pattern.py's WAYS. Nothing stays open. */
int use_name(int directory, uint64_t seed, size_t len, int way)
{
	static int (*const ways[])(int, const char *) = {
		create, rename_away, rename_onto, miss, follow,
	};
	char path[DETOUR + 256] = "";
	int failed;

	for (size_t at = 0; at < DETOUR; at++)
		path[at] = at % 2 ? '/' : '.';
	name(seed, len, path + DETOUR);
	failed = ways[way](directory, path);
	explicit_bzero(path, sizeof(path));
	return failed ? errno : 0;
}

/* For measuring: nothing but the calls, one for each page. */
int stream(int fd, int writing, size_t count)
{
	static char data[PAGE] = "not all zeros";
	int result = lseek(fd, 0, SEEK_SET) ? errno : 0;

	while (!result && count--)
		result = outcome(writing ? write(fd, data, PAGE) : read(fd, data, PAGE));
	return result;
}
