// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/options.h"
#include "common/process.h"
#include "common/report.h"
#include "home.h"
#include "zia/shared/ask.h"
#include "zia/volume/entries.h"

#define MOVE_DOOMED "removing"

void folder_remove(const char *path)
{
	survey_clear_flags(path);
	if (!run_program((const char *const[]){ "rm", "-rf", "--one-file-system", path, NULL }))
		die(STATUS_SYSTEM, "cannot remove all of '%s'; run this again", path);
	sync_directory_of(path);
}

void kept_add(const char *work, const char *prefix)
{
	for (unsigned int number = 1; renameat2(AT_FDCWD, work, AT_FDCWD,
						xformat("%s%u", prefix, number), RENAME_NOREPLACE);
	     number++)
		if (errno != EEXIST)
			die_errno("cannot rename '%s'", work);
	sync_directory_of(work);
}

static const char *shown(const char *path)
{
	return as_text(bytes_of_string(path));
}

/* A shell that stood in the old tree may have written there since. */
static bool is_agreed(const char *folder, const char *old, const char *what)
{
	const char *changed = survey_changed_since(old, xformat("%s/" MOVE_STAMP, folder));

	if (changed) {
		printf("%s is kept, since '%s' has changed after the move. Save that, and then "
		       "remove '%s'.\n", what, shown(changed), shown(folder));
		return false;
	}
	if (ask_yes("%s is still in '%s'. Remove it?", what, shown(old)))
		return true;
	printf("%s is kept. To remove it, run this again.\n", what);
	return false;
}

/* Once a part is gone the rest is of no use, so the next run finishes without asking. */
static void offer_one(const char *folder, const char *what)
{
	const char *old = xformat("%s/" MOVE_OLD, folder);
	const char *doomed = xformat("%s/" MOVE_DOOMED, folder);

	if (entry_exists(AT_FDCWD, old)) {
		if (!is_agreed(folder, old, what))
			return;
		if (rename(old, doomed))
			die_errno("cannot rename '%s'", old);
		sync_directory_of(doomed);
	}
	if (entry_exists(AT_FDCWD, doomed))
		folder_remove(doomed);
	unlink(xformat("%s/" MOVE_STAMP, folder));
	if (!rmdir(folder))
		printf("%s is removed.\n", what);
}

void kept_offer_removal(const char *prefix, const char *what)
{
	const char *parent = directory_of(prefix), *start = strrchr(prefix, '/') + 1;
	int dir = entry_open_directory(AT_FDCWD, parent);
	struct listing listing = entries_list(dir);
	uint32_t number;
	struct stat st;

	for_each_name(name, listing)
		if (after_prefix(*name, start) && parse_number(*name + strlen(start), &number) &&
		    !fstatat(dir, *name, &st, AT_SYMLINK_NOFOLLOW) && S_ISDIR(st.st_mode) &&
		    !st.st_uid)
			offer_one(xformat("%s%s", prefix, *name + strlen(start)), what);
}
