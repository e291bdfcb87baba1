// SPDX-License-Identifier: GPL-2.0-or-later
/* A program that keeps a file open would go on writing to the old tree after a move. */
#include <glob.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/memory.h"
#include "common/report.h"
#include "home.h"
#include "zia/volume/entries.h"

static char *first_line(const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = xalloc(PATH_MAX);

	if (file && fgets(line, PATH_MAX, file))
		line[strcspn(line, "\n")] = '\0';
	if (file)
		fclose(file);
	return line;
}

/* A link in /proc has the modes with which its file was opened. */
static void check_link(const char *link, const char *prefix)
{
	const char *file = entry_read_link(AT_FDCWD, link);
	long pid = strtol(link + strlen("/proc/"), NULL, 10);
	struct stat opened, st;

	if (file && after_prefix(file, prefix) && !lstat(link, &opened) &&
	    opened.st_mode & S_IWUSR && !stat(link, &st) && S_ISREG(st.st_mode) && st.st_nlink)
		die(STATUS_CONFLICT, "%s (process %ld) has '%s' open for writing; end it, or log "
		    "out of the desktop and run this from a console",
		    first_line(xformat("/proc/%ld/comm", pid)), pid, file);
}

static void check_loop(const char *path, const char *prefix)
{
	if (after_prefix(first_line(path), prefix))
		die(STATUS_CONFLICT, "'%s' is a disk image in use; detach it with losetup",
		    first_line(path));
}

static const struct {
	const char *pattern;
	void (*check)(const char *path, const char *prefix);
} holders[] = {
	{ "/proc/[0-9]*/fd/*", check_link },
	{ "/proc/[0-9]*/map_files/*", check_link },
	{ "/sys/block/loop*/loop/backing_file", check_loop },
};

void expect_no_writers(const char *path)
{
	const char *prefix = xformat("%s/", path);

	for_each_row(holder, holders) {
		glob_t found = {};

		glob(holder->pattern, GLOB_NOSORT, NULL, &found);
		for (size_t i = 0; i < found.gl_pathc; i++) {
			const void *mark = memory_mark();

			holder->check(found.gl_pathv[i], prefix);
			memory_release(mark);
		}
		globfree(&found);
	}
}
