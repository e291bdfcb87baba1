// SPDX-License-Identifier: GPL-2.0-or-later
#include <glob.h>
#include <stdlib.h>

#include "boot.h"
#include "common/memory.h"
#include "common/platform.h"

#define IMAGE		"/boot/vmlinuz-"
#define GRUB_STATE	"/boot/grub/grubenv"
#define GRUB_MENU	"/boot/grub/grub.cfg"

static int newest_first(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

const char **boot_kernels(void)
{
	static const char **releases;
	glob_t images = {};

	if (releases)
		return releases;
	glob(IMAGE "[0-9]*", 0, NULL, &images);
	releases = xalloc((images.gl_pathc + 1) * sizeof(*releases));
	for (size_t i = 0; i < images.gl_pathc; i++)
		releases[i] = xformat("%s", images.gl_pathv[i] + strlen(IMAGE));
	qsort(releases, images.gl_pathc, sizeof(*releases), newest_first);
	globfree(&images);
	return releases;
}

/* A menu entry's title and its id both have the release. One release may be the start of another. */
static const char *kernel_named(const char *file, const char *setting)
{
	const char *found = NULL;

	for (const char **release = boot_kernels(); *release; release++)
		if (platform_file_has_line(file, xformat("%s*%s*", setting, *release)) &&
		    (!found || strlen(*release) > strlen(found)))
			found = *release;
	return found;
}

/* Unless it is told otherwise, each of Debian's boot loaders starts the newest. */
const char *boot_next_kernel(void)
{
	bool saves = platform_file_has_line(GRUB_MENU, "*set default=*saved_entry*");

	return kernel_named(GRUB_STATE, "next_entry=") ?:
	       (saves ? kernel_named(GRUB_STATE, "saved_entry=") : NULL) ?:
	       kernel_named(GRUB_MENU, "*set default=") ?: boot_kernels()[0];
}
