// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a Debian package as the tar streams that dpkg-deb gives, and writes nothing to disk. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <tar.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/process.h"
#include "common/report.h"
#include "measure.h"

#define BLOCK_SIZE	512
#define GNU_LONG_NAME	'L'

struct tar_header {
	char name[100], mode[8], uid[8], gid[8], size[12], time[12], checksum[8];
	char type, link[100], magic[8], user[32], group[32], major[8], minor[8];
	char prefix[155], padding[12];
};

_Static_assert(sizeof(struct tar_header) == BLOCK_SIZE, "a header is one block");

static noreturn void package_damaged(struct input tar)
{
	die(STATUS_BAD_INPUT, "'%s' is not a whole Debian package", tar.name);
}

static uint64_t package_octal(struct input tar, const char *field, int len)
{
	char *end, *text = xformat("%.*s", len, field);
	uint64_t number = strtoull(text, &end, 8);

	if (end == text || number > INT64_MAX)
		package_damaged(tar);
	return number;
}

static void read_exactly(struct input tar, void *out, size_t len)
{
	if (input_read(tar, out, len).len != len)
		package_damaged(tar);
}

static uint8_t waste[INPUT_CHUNK];

static void package_skip(struct input tar, uint64_t len)
{
	for (size_t piece; len; len -= piece) {
		piece = MIN(len, sizeof(waste));
		read_exactly(tar, waste, piece);
	}
}

/* @long_name comes from the member before, and is left for the next. False at the end. */
static bool measure_member(struct criteria *criteria, struct input tar, const char *root,
			   char long_name[PATH_MAX])
{
	uint64_t size, used = 0;
	struct tar_header header;
	const char *name;

	read_exactly(tar, &header, sizeof(header));
	if (!*header.name)
		return false;
	size = package_octal(tar, header.size, sizeof(header.size));
	name = *long_name ? xformat("%s", long_name) :
			    xformat("%.*s", (int)sizeof(header.name), header.name);
	*long_name = '\0';

	if (header.type == GNU_LONG_NAME && size < PATH_MAX) {
		read_exactly(tar, long_name, size);
		long_name[size] = '\0';
		used = size;
	} else if (header.type == REGTYPE || header.type == AREGTYPE) {
		name = xformat("%s%s", root, name + (strncmp(name, "./", 2) ? 0 : 2));
		used = measure_stream(criteria, tar, size, name,
				      package_octal(tar, header.mode, sizeof(header.mode)));
	}
	package_skip(tar, roundup(size, BLOCK_SIZE) - used);
	return true;
}

static pid_t start_dpkg_deb(const char *part, const char *path, int *output)
{
	const char *argv[] = { "dpkg-deb", part, path, NULL };
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) ||
	    (pid = spawn(argv, (struct spawn_options){ .output = ends[1] })) < 0)
		die_errno("cannot run dpkg-deb");
	close(ends[1]);
	*output = ends[0];
	return pid;
}

static void measure_part(struct criteria *criteria, const char *path, const char *part,
			 const char *root)
{
	struct input tar = { .name = path };
	pid_t pid = start_dpkg_deb(part, path, &tar.fd);
	char long_name[PATH_MAX] = "";

	for (bool more = true; more;) {
		const void *mark = memory_mark();

		more = measure_member(criteria, tar, root, long_name);
		memory_release(mark);
	}
	while (input_read(tar, waste, sizeof(waste)).len)
		;
	close(tar.fd);
	if (child_wait(pid, 0))
		package_damaged(tar);
}

void measure_package(struct criteria *criteria, const char *path)
{
	measure_part(criteria, path, "--ctrl-tarfile", xformat("%s:", basename(path)));
	measure_part(criteria, path, "--fsys-tarfile", "/");
}
