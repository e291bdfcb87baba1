// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <netauth.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/platform.h"
#include "common/report.h"
#include "module.h"
#include "options.h"
#include "policy/policy.h"

#define DEFAULT_CONFIG "/etc/netauth"

static const struct {
	int error;
	enum status status;
} statuses[] = {
	{ ENOLINK, STATUS_NOT_READY },
	{ ENOPKG, STATUS_NOT_READY },
	{ ENETDOWN, STATUS_NOT_READY },
	{ EKEYEXPIRED, STATUS_NOT_READY },
	{ EKEYREJECTED, STATUS_REFUSED },
	{ EHOSTUNREACH, STATUS_REFUSED },
	{ EADDRINUSE, STATUS_CONFLICT },
	{ EADDRNOTAVAIL, STATUS_NOT_FOUND },
};

static int lock = -1;

int need(int result)
{
	enum status status = status_of(-result);

	if (result >= 0)
		return result;
	for_each_row(row, statuses)
		if (row->error == -result)
			status = row->status;
	if (result == -ENOENT && access(NETAUTH_DEVICE, F_OK))
		die(STATUS_NOT_READY, "%s", platform_why_absent("netauth", netauth_error()));
	die(status, "%s", netauth_error());
}

void need_root(const char *action)
{
	if (geteuid())
		die(STATUS_REFUSED, "only root may %s", action);
}

struct netauth_status module_status(void)
{
	struct netauth_status status = { 0 };

	if (!access(NETAUTH_DEVICE, F_OK))
		need(device_call(NETAUTH_IOC_STATUS, &status, "read the status", NULL));
	return status;
}

bool module_has_policy(void)
{
	return module_status().flags & NETAUTH_STATUS_POLICY;
}

const struct metadata *module_metadata(void)
{
	struct metadata *metadata = xalloc(sizeof(*metadata));

	need(metadata_read(metadata));
	return metadata;
}

const char *config_dir(void)
{
	const char *dir = option(OPT_CONFIG);
	struct metadata metadata;

	if (dir && !*dir)
		die(STATUS_USAGE, "--config is empty; give it a directory");
	if (dir)
		return dir;
	/* A metadata that cannot be read must not stop the load that replaces it. */
	metadata_read(&metadata);
	dir = xformat("%s", metadata_text(&metadata, METADATA_CONFIG) ?: DEFAULT_CONFIG);
	free(metadata.data);
	return dir;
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

const struct metadata *saved_metadata(void)
{
	struct metadata *metadata = xalloc(sizeof(*metadata));
	struct bytes data;

	if (file_read(config_file(SAVED_FILE), NETAUTH_MAX_ANNEX, &data))
		return NULL;
	*metadata = (struct metadata){ memcpy(xalloc(data.len), data.data, data.len), data.len };
	if (!metadata_is_well_formed(metadata) || !metadata_text(metadata, METADATA_TEXT))
		return NULL;
	return metadata;
}

const struct metadata *former_metadata(void)
{
	const struct metadata *saved = saved_metadata();
	struct metadata *metadata = xalloc(sizeof(*metadata));

	return saved ?: metadata_read(metadata) ? NULL : metadata;
}

int run_file_open(const char *name)
{
	const char *path = xformat(RUN_DIR "/%s", name);
	int fd;

	if (mkdir(RUN_DIR, 0700) && errno != EEXIST)
		die_errno("cannot make " RUN_DIR);
	fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (fd < 0)
		die_errno("cannot open %s", path);
	return fd;
}

void admin_lock(void)
{
	umask(022);
	lock = run_file_open(ADMIN_LOCK);
	if (flock(lock, LOCK_EX))
		die_errno("cannot lock " RUN_DIR "/" ADMIN_LOCK);
}

void admin_announce(void)
{
	futimens(lock, NULL);
}
