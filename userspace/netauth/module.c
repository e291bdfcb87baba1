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
#include "policy/policy.h"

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

enum status module_status_of(int result)
{
	for_each_row(row, statuses)
		if (row->error == -result)
			return row->status;
	return status_of(-result);
}

int need(int result)
{
	if (result >= 0)
		return result;
	if (result == -ENOENT && access(NETAUTH_DEVICE, F_OK))
		die(STATUS_NOT_READY, "%s", platform_why_absent("netauth", netauth_error()));
	die(module_status_of(result), "%s", netauth_error());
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

const char *config_default(void)
{
	struct metadata metadata;
	const char *dir;

	/* A metadata that cannot be read must not stop the load that replaces it. */
	metadata_read(&metadata);
	dir = xformat("%s", metadata_text(&metadata, METADATA_CONFIG) ?: SYSTEM_CONFIG);
	free(metadata.data);
	return dir;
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

void admin_unlock(void)
{
	close(lock);
	lock = -1;
}

void admin_announce(void)
{
	futimens(lock, NULL);
}
