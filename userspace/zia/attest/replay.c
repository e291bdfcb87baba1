// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay.h"

#include <stdlib.h>

void replay_clear(struct replay *replay)
{
	for (size_t i = 0; i < replay->count; i++)
		free(replay->files[i].path);
	free(replay->files);
	*replay = (struct replay){};
}

static bool replay_keep(struct replay *replay, const struct ima_file *file)
{
	struct measured *files = replay->files, new = { .index = replay->entries };

	if (replay->count == REPLAY_MAX_FILES ||
	    file->path.len > REPLAY_MAX_PATHS - replay->path_bytes)
		return false;
	if (replay->count == replay->room) {
		files = reallocarray(files, 2 * replay->room + 1024, sizeof(*files));
		if (!files)
			return false;
		replay->files = files;
		replay->room = 2 * replay->room + 1024;
	}
	new.path = strndup((const char *)file->path.data, file->path.len);
	if (!new.path)
		return false;
	memcpy(new.digest, file->digest, DIGEST_SIZE);
	files[replay->count++] = new;
	replay->path_bytes += file->path.len;
	return true;
}

enum verdict replay_add(struct replay *replay, const struct ima_entry *entry)
{
	struct ima_file file;

	if (replay->entries == UINT32_MAX)
		return VERDICT_LOG_FULL;
	/* If a host lies that an entry is for another PCR, its quote will not match. */
	if (entry->pcr == IMA_PCR) {
		if (!ima_entry_file(entry, &file))
			return VERDICT_MALFORMED;
		/* The aggregate only repeats the boot PCRs. A later file of that name is a file. */
		if ((replay->entries || entry->violation || !ima_is_boot_aggregate(&file)) &&
		    !replay_keep(replay, &file))
			return VERDICT_LOG_FULL;
	}
	memcpy(replay->previous_pcr, replay->pcr, DIGEST_SIZE);
	if (entry->pcr == IMA_PCR)
		ima_extend(replay->pcr, entry);
	replay->entries++;
	return VERDICT_CONTINUE;
}

void replay_judge(struct replay *replay, const struct criteria *criteria)
{
	struct findings *found = &replay->findings;
	size_t count;
	const struct rule *required = criteria_required(criteria, &count);

	for (; found->judged < replay->count; found->judged++) {
		const struct measured *file = &replay->files[found->judged];

		if (ima_is_unsure(file->digest)) {
			if (criteria->violations != VIOLATIONS_ALLOW && !found->unsure++)
				found->first_unsure = file->path;
			continue;
		}
		if (!criteria_find(criteria, RULE_FILE, file->digest) && !found->unapproved++)
			found->first_unapproved = file->path;
		for (size_t i = 0; i < count; i++)
			if (!found->required_at[i] && !strcmp(file->path, required[i].path))
				found->required_at[i] = file->index + 1;
	}
}

const char *replay_lacks(const struct replay *replay, const struct criteria *criteria,
			 uint32_t entries)
{
	const uint32_t *at = replay->findings.required_at;
	size_t count;
	const struct rule *required = criteria_required(criteria, &count);

	for (size_t i = 0; i < count; i++)
		if (!at[i] || at[i] > entries)
			return required[i].path;
	return replay->count && replay->files->index < entries ? NULL : "it has none at all";
}

void replay_list_unapproved(const struct replay *replay, const struct criteria *criteria,
			    uint32_t entries, struct criteria *out)
{
	for (size_t i = 0; i < replay->count && replay->files[i].index < entries; i++) {
		const struct measured *file = &replay->files[i];

		if (!ima_is_unsure(file->digest) &&
		    !criteria_find(criteria, RULE_FILE, file->digest))
			criteria_add_measured(out, file->digest, bytes_of_string(file->path));
	}
}
