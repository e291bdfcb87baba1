// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "keyset.h"
#include "rekey-walk.h"
#include "zia/volume/walk.h"
#include "zia/volume/mounts.h"

static struct bytes descriptor_of(const struct zia_set_info *set)
{
	return bytes_of(set->descriptor, set->size);
}

static bool have_same_keks(struct bytes a, struct bytes b)
{
	struct kekset x, y;
	size_t shared = 0;

	if (descriptor_parse(&x, a) || descriptor_parse(&y, b) || x.count != y.count)
		return false;
	for (size_t i = 0; i < x.count; i++)
		for (size_t k = 0; k < y.count; k++)
			shared += kek_ref_equal(&x.refs[i], &y.refs[k]);
	return shared == x.count;
}

static void expect_access(const struct zia_set_info *set, const char *path)
{
	if (set->size && set->access == ZIA_ACCESS_DENIED)
		die(STATUS_REFUSED, "you have no token with a KEK of '%s'; see 'zia status'", path);
	if (set->size && set->access == ZIA_ACCESS_AWAY)
		note("waiting for your token");
}

static int open_top(const char *path, struct zia_directory_info *info)
{
	int top = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (top < 0)
		die_errno("cannot open '%s'", path);
	if (!path_is_in_volume(path))
		die(STATUS_BAD_INPUT, "'%s' is not in a mounted volume; see 'zia mount'", path);
	if (ioctl(top, ZIA_IOC_DIRECTORY, info))
		die(STATUS_NOT_AUTHENTIC, "'%s' is damaged; run 'zia fsck'", path);
	expect_access(&info->set, path);
	expect_access(&info->next, path);
	return top;
}

/* Empty if there is no parent in the same mount, or the caller cannot read it. */
static struct zia_directory_info parent_of(int top)
{
	int parent = openat(top, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct zia_directory_info info;
	struct stat above, below;

	if (parent < 0 || fstat(parent, &above) || fstat(top, &below) ||
	    above.st_dev != below.st_dev || ioctl(parent, ZIA_IOC_DIRECTORY, &info))
		memset(&info, 0, sizeof(info));
	if (parent >= 0)
		close(parent);
	return info;
}

static void rekey_aim(struct zia_rekey_begin *next, struct bytes descriptor, int key)
{
	*next = (struct zia_rekey_begin){ .size = descriptor.len };
	memcpy(next->descriptor, descriptor.data, descriptor.len);
	if (key)
		next->key_fd = (int)must(ncr_key_locate(kernel(), key, &next->key_handle),
					 "cannot pass the key on");
}

/* The set that the directory is on its way to, or that its parent is taking it to. */
static struct bytes pending_set(const struct zia_directory_info *top,
				const struct zia_directory_info *parent)
{
	if (!top->next.size && bytes_equal(descriptor_of(&top->set), descriptor_of(&parent->set)))
		return descriptor_of(&parent->next);
	return descriptor_of(&top->next);
}

static void choose_set(struct rekey *job, int top, const struct zia_directory_info *info,
		       const char *path)
{
	const struct zia_directory_info parent = parent_of(top);
	struct bytes pending = pending_set(info, &parent), above = descriptor_of(&parent.set);
	bool chosen = option(OPT_KEK) || option(OPT_KEY);
	struct keyset set;

	if (descriptor_version(pending) > descriptor_version(descriptor_of(&info->set)))
		die(STATUS_CONFLICT, "'%s' is in the middle of an upgrade; run 'zia upgrade' again",
		    path);
	if (pending.len) {
		if (chosen && !have_same_keks(pending, keyset_from_options().descriptor))
			die(STATUS_CONFLICT, "'%s' is in the middle of a rekey to other KEKs; "
			    "finish that first, by giving neither --kek nor --key", path);
		rekey_aim(&job->next, pending, 0);
		job->resumes = true;
		return;
	}
	if (!chosen)
		die(STATUS_USAGE, "'%s' has no rekey to resume; give --kek or --key", path);
	set = keyset_from_options();
	set.descriptor = descriptor_in_version(set.descriptor,
					       descriptor_version(descriptor_of(&info->set)));

	/* Back in its parent's set, a directory again takes renames and links from there. */
	if (!parent.next.size && !bytes_equal(above, descriptor_of(&info->set)) &&
	    have_same_keks(above, set.descriptor))
		rekey_aim(&job->next, above, 0);
	else
		rekey_aim(&job->next, set.descriptor, set.key);
}

static void begin_top(struct rekey *job, int top, const struct zia_directory_info *info,
		      const char *path)
{
	/* One new set in many thousands has the tag of another. */
	for (int tries = 3; !info->next.size && ioctl(top, ZIA_IOC_REKEY_BEGIN, &job->next);) {
		if (errno == EPERM)
			die(STATUS_REFUSED, "only the owner of '%s' may change its set", path);
		if (errno == EALREADY)
			die(STATUS_CONFLICT, "another rekey of '%s' has just begun", path);
		if (errno == EINVAL && job->upgrades)
			die(STATUS_CONFLICT,
			    "an upgrade begins at the mount point, and not at '%s'", path);
		if (errno == EEXIST && job->upgrades)
			die(STATUS_CONFLICT, "'%s' needs a new set; run 'zia rekey' first", path);
		if (errno != EEXIST || !tries--)
			die_errno("cannot begin to rekey '%s'", path);
		choose_set(job, top, info, path);
	}
}

static void print_result(const struct rekey *job, const char *path)
{
	const uint8_t *id = descriptor_id(bytes_of(job->next.descriptor, job->next.size));
	const char *hex = as_hex(bytes_of(id, ZIA_SET_ID_SIZE));
	bool finished = !job->busy && !job->failed;

	if (!option(OPT_JSON)) {
		if (finished)
			printf("%s now has %sthe set %s\n", as_text(bytes_of_string(path)),
			       job->upgrades ? xformat("format %d, and ", ZIA_FORMAT_NEWEST) : "",
			       hex);
		return;
	}
	json_open(NULL, '{');
	json_string("directory", path);
	json_string("set", hex);
	json_bool("finished", finished);
	json_number("objects", job->objects);
	json_number("left_alone", job->left_alone);
	json_number("busy", job->busy);
	json_number("failed", job->failed);
	json_close('}');
}

static void run_passes(struct rekey *job, int top, const struct zia_directory_info *info,
		       const char *path)
{
	const char *left = job->upgrades ? "the old format remains in" : "the old keys still open";

	job->old = info->set;
	walk_allow_depth();
	rekey_survey(job, top, path);
	begin_top(job, top, info, path);
	/* A converted file must be at home in each directory that has a link to it. */
	rekey_begin_below(job, top, path);
	rekey_convert(job, top, path);
	if (syncfs(top))
		die_errno("cannot sync '%s'", path);

	print_result(job, path);
	if (job->failed)
		die(job->first_error == EIO ? STATUS_NOT_AUTHENTIC : status_of(job->first_error),
		    "%s part of '%s'; see to the above, and run this again", left, path);
	if (job->busy)
		die(STATUS_CONFLICT, "%s part of '%s'; run this again when the above is no longer "
		    "in use", left, path);
}

static void cmd_rekey(void)
{
	const char *path = operand(0);
	struct zia_directory_info info;
	struct rekey job = { 0 };
	int top;

	keyset_check_options();
	top = open_top(path, &info);
	choose_set(&job, top, &info, path);
	run_passes(&job, top, &info, path);
}

static void cmd_upgrade(void)
{
	const char *path = operand(0);
	struct zia_directory_info info;
	int top = open_top(path, &info);
	struct rekey job = { .upgrades = true, .resumes = info.next.size };

	job.next = upgrade_of(&info.set);
	if (descriptor_version(descriptor_of(&info.set)) == ZIA_FORMAT_NEWEST)
		print_result(&job, path);
	else if (info.next.size &&
		 descriptor_version(descriptor_of(&info.next)) < ZIA_FORMAT_NEWEST)
		die(STATUS_CONFLICT, "'%s' is in the middle of a rekey; finish that first", path);
	else
		run_passes(&job, top, &info, path);
}

const struct command rekey_commands[] = {
	{
		"rekey", "DIRECTORY", cmd_rekey,
		"encrypt a mounted tree again, for other KEKs",
		"This shares a directory, or stops sharing it, or takes up a KEK's new epoch.\n"
		"Every key below DIRECTORY is replaced, except in directories that have a set of\n"
		"their own. The tree stays usable by those who have a KEK of both sets. Files\n"
		"that are open are left for a later run, and each needs its own size in free\n"
		"space. After an interruption, run it again; --kek and --key are then optional.\n",
		"  zia rekey ~/private/project --kek user,group:staff\n"
		"  zia rekey ~/private/project --kek user\n"
		"  zia rekey /srv/data --key data2\n",
		.options = KEYSET_OPTIONS | OPT(JSON),
	},
	{
		"upgrade", "DIRECTORY", cmd_upgrade,
		"bring a mounted volume to the newest format",
		"Format 2 notices damage to files' contents. This encrypts every file again with\n"
		"the same KEKs, and the volume stays usable. Files that are open are left for a\n"
		"later run, and each needs its own size in free space. After an interruption, run\n"
		"it again. From its start on, older releases refuse the volume.\n",
		"  zia upgrade ~/private\n",
		.options = OPT(JSON),
	},
	{ }
};
