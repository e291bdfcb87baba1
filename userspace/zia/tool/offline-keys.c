// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "localkey.h"
#include "offline-keys.h"
#include "options.h"
#include "zia/shared/escrow.h"
#include "zia/volume/sets.h"

static struct kek *read_backups(const char *list, size_t *count)
{
	struct kek *keks = xalloc((strlen(list) / 2 + 1) * sizeof(*keks));
	/* A comma in the path of a single file is no separator. */
	const char *separators = access(list, F_OK) ? "," : "";
	char *rest = xformat("%s", list), *path;

	while ((path = strtok_r(rest, separators, &rest)))
		kek_from_local_key(&keks[(*count)++], localkey_read_backup(path));
	if (!*count)
		die(STATUS_USAGE, "--backups is empty; name a file from 'zia key create'");
	return keks;
}

void offline_keys_take(bool needed)
{
	size_t count = 0;
	struct kek *keks = option(OPT_BACKUPS) ? read_backups(option(OPT_BACKUPS), &count) : NULL;
	struct escrow *escrow = NULL;

	if (option(OPT_ESCROW) || option(OPT_PASSWORD_FILE) || (needed && !count)) {
		escrow = escrow_read(option(OPT_ESCROW));
		escrow_unlock(escrow, option(OPT_PASSWORD_FILE));
	}
	sets_use_keys(escrow, keks, count);
}
