// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <linux/zia.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "mounts.h"

/* The kernel writes blanks and backslashes as \NNN. */
static const char *take_field(char **line)
{
	const char *in = strsep(line, " \n") ?: "";
	char *text = xalloc(strlen(in)), *out = text;

	for (; *in; in++) {
		if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
			*out++ = (char)strtoul(xformat("%.3s", in + 1), NULL, 8);
			in += 3;
		} else {
			*out++ = *in;
		}
	}
	return text;
}

/* NULL unless the line is about the root of a volume. */
static struct mounted *parse(char *line)
{
	char *source = strstr(line, " - zia "), *colon;
	struct mounted *volume;
	unsigned long major;

	if (!source)
		return NULL;
	source += strlen(" - zia ");
	volume = xalloc(sizeof(*volume));
	take_field(&line);
	take_field(&line);
	major = strtoul(take_field(&line), &colon, 10);
	volume->device = makedev(major, strtoul(colon + 1, NULL, 10));
	if (strcmp(take_field(&line), "/") != 0)
		return NULL;
	volume->path = take_field(&line);
	volume->lower = take_field(&source);
	return volume;
}

const struct mounted *mounts_list(void)
{
	const struct mounted *first = NULL, **end = &first, *known;
	FILE *table = fopen(MOUNT_TABLE, "re");
	char *line = NULL;
	size_t room = 0;

	if (!table)
		die_errno("cannot read " MOUNT_TABLE);
	while (getline(&line, &room, table) > 0) {
		struct mounted *volume = parse(line);

		if (!volume)
			continue;
		for (known = first; known && known->device != volume->device; known = known->next)
			;
		if (!known) {
			*end = volume;
			end = &volume->next;
		}
	}
	free(line);
	fclose(table);
	return first;
}

int mounted_open(const struct mounted *volume)
{
	int fd = open(volume->path, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC);
	struct stat st;

	if (fd >= 0 && (fstat(fd, &st) || st.st_dev != volume->device)) {
		close(fd);
		errno = EXDEV;
		return -1;
	}
	return fd;
}

const char *mounted_error(void)
{
	return errno == EXDEV ? "something else is mounted over it" : strerror(errno);
}

bool mount_tell_screen(int root, bool locked)
{
	uint32_t value = locked;

	return !ioctl(root, ZIA_IOC_SCREEN_LOCK, &value);
}

bool mounts_tell_screen(bool locked)
{
	bool told_all = true;

	for (const struct mounted *volume = mounts_list(); volume; volume = volume->next) {
		int root = mounted_open(volume);

		if ((root < 0 || !mount_tell_screen(root, locked)) && errno != EPERM &&
		    errno != EACCES) {
			note("cannot reach '%s': %s", volume->path, mounted_error());
			told_all = false;
		}
		if (root >= 0)
			close(root);
	}
	return told_all;
}
