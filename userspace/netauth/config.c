// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/report.h"
#include "config.h"
#include "members/lines.h"
#include "options.h"

static bool is_personal;
static int lock = -1;

static const char *personal_dir(void)
{
	const char *base = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

	if (base && *base == '/')
		return xformat("%s/netauth", base);
	return home && *home ? xformat("%s/.config/netauth", home) : NULL;
}

bool config_is_personal(void)
{
	return personal_dir() && !access(xformat("%s/" ENROLLED_FILE, personal_dir()), F_OK);
}

void config_prefer_personal(void)
{
	is_personal = config_is_personal();
}

void config_change_personal(void)
{
	const struct flock whole = { .l_type = F_WRLCK };

	if (!option(OPT_CONFIG) && !personal_dir())
		die(STATUS_USAGE, "$HOME is not set; name a directory with --config");
	is_personal = true;
	folder_make(config_dir(), 0755);
	lock = open(config_file("lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (lock < 0 || fcntl(lock, F_SETLKW, &whole))
		die_errno("cannot change %s", config_dir());
}

void config_unlock_personal(void)
{
	close(lock);
	lock = -1;
}

const char *config_dir(void)
{
	const char *dir = option(OPT_CONFIG);

	if (dir && !*dir)
		die(STATUS_USAGE, "--config is empty; give it a directory");
	return dir ?: is_personal ? personal_dir() : config_default();
}

const char *config_file(const char *name)
{
	return xformat("%s/%s", config_dir(), name);
}

void config_make_dir(void)
{
	if (mkdir(config_dir(), 0755) && errno != EEXIST)
		die_errno("cannot make %s", config_dir());
}

void config_keep(const char *name, struct bytes data, mode_t mode)
{
	const char *path = config_file(name);
	struct bytes old;
	int err;

	if (!file_read(path, data.len, &old) && old.len == data.len &&
	    !memcmp(old.data, data.data, data.len))
		return;
	err = file_try_replace(path, data, mode);
	if (err)
		note("cannot write %s, which the next boot may need: %s", path, strerror(-err));
}
