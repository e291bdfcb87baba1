// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <linux/zia.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backing.h"
#include "commands.h"
#include "common/escape.h"
#include "common/file.h"
#include "common/json.h"
#include "common/report.h"
#include "init.h"
#include "pin.h"
#include "zia/volume/entries.h"
#include "zia/volume/mounts.h"

static const char *new_root;	/* the directory, if this run has made it */

/* An interrupted run leaves a store, and no keyfile. Nothing was ever encrypted under its sets. */
static void expect_empty(int root, const char *path)
{
	struct listing listing = entries_list(root);

	if (!listing.names)
		die_errno("cannot read '%s'", path);
	for_each_name(name, listing)
		if (!strcmp(*name, ZIA_KEYFILE))
			die(STATUS_CONFLICT, "'%s' is a volume already; see 'zia mount'", path);
	for_each_name(name, listing)
		if (strcmp(*name, ZIA_STORE) != 0 && strcmp(*name, ZIA_TEMPORARY) != 0 &&
		    strcmp(*name, LOST_AND_FOUND) != 0)
			die(STATUS_CONFLICT, "'%s' is not empty: it holds '%s'; "
			    "make the volume elsewhere, mount it, and move the files in",
			    path, *name);
}

static void forget_sets(int store)
{
	struct listing listing = entries_list(store);

	for_each_name(name, listing)
		if (after_prefix(*name, ZIA_SET_PREFIX))
			unlinkat(store, *name, 0);
}

static bool write_volume(int root, int store, const struct keyset *set)
{
	const uint8_t *tag = set->first.tag;

	forget_sets(store);
	return entry_write_descriptor(store, descriptor_name(tag, false), set->descriptor) &&
	       entry_write_descriptor(store, descriptor_name(tag, true), set->descriptor) &&
	       entry_write_keyfile(root, bytes_of(&set->first, sizeof(set->first)));
}

static void remove_new_root(void)
{
	if (new_root)
		rmdir(new_root);
}

void volume_create(int root, const char *path, const struct keyset *set)
{
	int store = entry_make_store(root), error;

	if (store >= 0 && write_volume(root, store, set)) {
		close(store);
		return;
	}
	error = errno;
	unlinkat(root, ZIA_KEYFILE, 0);
	if (store >= 0)
		forget_sets(store);
	unlinkat(root, ZIA_STORE, AT_REMOVEDIR);
	remove_new_root();
	errno = error;
	die_errno("cannot make a volume in '%s'", path);
}

static void expect_fit(int root, const char *path)
{
	const char *fault = backing_fault_for_volume(root);

	if (!fault)
		return;
	remove_new_root();
	die(STATUS_BAD_INPUT, "'%s' cannot hold a volume: %s", path, fault);
}

static int open_root(const char *path)
{
	int root;

	if (path_is_in_volume(access(path, F_OK) ? directory_of(path) : path))
		die(STATUS_CONFLICT, "'%s' is inside a mounted volume; see 'zia rekey'", path);
	if (!mkdir(path, 0700)) {
		new_root = path;
		sync_directory_of(path);
	} else if (errno != EEXIST) {
		die_errno("cannot make '%s'", path);
	}
	root = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (root < 0 || flock(root, LOCK_EX))
		die_errno("cannot open '%s'", path);
	return root;
}

static void cmd_init(void)
{
	struct keyset set = keyset_from_options();
	const char *path = operand(0);
	int root = open_root(path);

	expect_empty(root, path);
	expect_fit(root, path);
	volume_create(root, path, &set);
	pin_forget(path);
	if (!option(OPT_JSON))
		return;
	json_open(NULL, '{');
	json_string("lower", path);
	json_string("set", as_hex(bytes_of(descriptor_id(set.descriptor), ZIA_SET_ID_SIZE)));
	json_close('}');
}

const struct command init_commands[] = {
	{
		"init", "LOWER", cmd_init,
		"make an empty directory a volume",
		"LOWER will hold the ciphertext, and is made if it is missing. Any of the KEKs\n"
		"opens the volume; 'zia status' lists yours. Run it as the token's user. If it\n"
		"is interrupted, run it again.\n",
		"  zia init ~/.private\n"
		"  zia init /srv/.team --kek user,group:staff\n"
		"  zia init /srv/.data --key data\n",
		.options = KEYSET_OPTIONS | OPT(JSON),
	},
	{ }
};
