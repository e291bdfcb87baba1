// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/account.h"
#include "common/escape.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "pair-fido2.h"
#include "pair-list.h"
#include "zia/shared/places.h"

#define HEADING "# Which token stands for which user: USER KEY ADDRESS. zia-link follows changes.\n"

/* Replaces the lines for @uid and @key, or only those of @address's kind, with @line. */
static size_t pair_list_edit(uid_t uid, const uint8_t *key, const char *line,
			     const struct address *address)
{
	const char *path = host_path(HOST_TOKENS), *text = "";
	int lock = open(host_path(".edit.lock"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	struct enrolment enrolment;
	struct config file;
	size_t removed = 0;

	if (lock < 0 || flock(lock, LOCK_EX))
		die_errno("cannot change '%s'", path);
	errno = -config_open(&file, path);
	if (errno == ENOENT)
		text = HEADING;
	else if (errno)
		die_errno("cannot read '%s'", path);

	while (config_next(&file)) {
		if (!enrolment_parse(&enrolment, &file) && enrolment.uid == uid &&
		    (!key || !memcmp(enrolment.key, key, PUBLIC_KEY_SIZE)) &&
		    (!address || address->kind == enrolment.address.kind)) {
			removed++;
			if (!address)
				fido2_forget(enrolment.key);
		} else {
			text = xformat("%s%s\n", text, file.text);
		}
	}
	if (removed || *line)
		file_replace(path, bytes_of_string(xformat("%s%s", text, line)), 0644);
	close(lock);
	return removed;
}

void pair_list_add(uid_t uid, const uint8_t key[PUBLIC_KEY_SIZE], const char *address)
{
	const char *user = user_name(uid);
	struct address parsed;

	address_parse(&parsed, address);
	pair_list_edit(uid, key,
		       xformat("%s %s %s\n", name_is_valid(user) ? user : xformat("%u", uid),
					 as_hex(bytes_of(key, PUBLIC_KEY_SIZE)), address), &parsed);
}

size_t pair_list_remove(uid_t uid, const uint8_t *key)
{
	return access(host_folder(), F_OK) ? 0 : pair_list_edit(uid, key, "", NULL);
}
