// SPDX-License-Identifier: GPL-2.0-or-later
#include "record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"

#define KEYS_HEADING "ZTPM\1"

struct keys_file {
	char heading[sizeof(KEYS_HEADING) - 1];
	struct tpm_keys keys;
};

static const char *record_join(const char *folder, const char *name)
{
	return xformat("%s/%s", folder, name);
}

int record_make_folder(const char *folder)
{
	if (mkdir(directory_of(folder), 0700) && errno != EEXIST)
		return -errno;
	return mkdir(folder, 0700) && errno != EEXIST ? -errno : 0;
}

int record_write(const char *folder, const char *name, struct bytes data)
{
	int dir = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), err;
	struct stat owner = {};

	if (dir < 0)
		return -errno;
	/* Others cannot enter the folder. The mode lets its owner read before the chown. */
	err = flock(dir, LOCK_EX) || fstat(dir, &owner) ? -errno :
	      file_try_replace(record_join(folder, name), data, 0644);
	if (!err && owner.st_uid != geteuid() &&
	    fchownat(dir, name, owner.st_uid, owner.st_gid, AT_SYMLINK_NOFOLLOW))
		err = -errno;
	close(dir);
	return err;
}

int record_remove(const char *folder, const char *name)
{
	return unlink(record_join(folder, name)) && errno != ENOENT ? -errno : 0;
}

int record_forget(const char *folder)
{
	static const char *const names[] = {
		RECORD_ENROLLED, RECORD_CRITERIA, RECORD_CANDIDATE, RECORD_OBSERVED,
		RECORD_PROPOSED, RECORD_SHOWN,
	};
	int err = 0;

	for_each_row(name, names)
		err = record_remove(folder, *name) ?: err;
	return err;
}

int record_read_keys(const char *folder, const char *name, struct tpm_keys *keys)
{
	struct keys_file file;
	struct bytes data;
	int err = file_read(record_join(folder, name), sizeof(file), &data);

	if (err && err != -EFBIG)
		return err;
	if (data.len != sizeof(file) || !bytes_start_with(data, bytes_of_string(KEYS_HEADING)))
		return -EBADMSG;
	memcpy(&file, data.data, sizeof(file));
	*keys = file.keys;
	return 0;
}

int record_write_keys(const char *folder, const char *name, const struct tpm_keys *keys)
{
	struct keys_file file = { .keys = *keys };

	memcpy(file.heading, KEYS_HEADING, sizeof(file.heading));
	return record_write(folder, name, bytes_of(&file, sizeof(file)));
}

bool record_read_criteria(const char *folder, const char *name, struct criteria *criteria,
			  char error[CRITERIA_ERROR_SIZE])
{
	struct bytes text;
	int err = file_read(record_join(folder, name), CRITERIA_MAX_SIZE, &text);

	if (!err)
		return criteria_parse(criteria, text, error);
	snprintf(error, CRITERIA_ERROR_SIZE, "%s", strerror(-err));
	return err == -ENOENT;
}

int record_write_criteria(const char *folder, const char *name, const struct criteria *criteria)
{
	char *text = criteria_format(criteria);
	size_t required;
	int err;

	if (!text)
		return -ENOMEM;
	criteria_required(criteria, &required);
	if (strlen(text) > CRITERIA_MAX_SIZE || required > CRITERIA_MAX_REQUIRED)
		err = -EFBIG;
	else
		err = record_write(folder, name, bytes_of_string(text));
	free(text);
	return err;
}

bool record_changed(const char *folder, const char *name, struct record_stamp *stamp)
{
	struct record_stamp before = *stamp;
	struct stat file;

	*stamp = (struct record_stamp){};
	if (!stat(record_join(folder, name), &file))
		*stamp = (struct record_stamp){
			file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec,
		};
	return memcmp(stamp, &before, sizeof(before));
}
