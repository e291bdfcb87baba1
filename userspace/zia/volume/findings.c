// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/escape.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/progress.h"
#include "common/report.h"
#include "findings.h"

static const char *const names[FINDING_KINDS] = {
	[FINDING_NOTE] = "note",
	[FINDING_REPAIRED] = "repaired",
	[FINDING_REPAIRABLE] = "repairable",
	[FINDING_DAMAGED] = "damaged",
	[FINDING_SKIPPED] = "skipped",
	[FINDING_FAILED] = "failed",
};

/* The first that was found decides. */
static const struct {
	enum finding kind;
	enum status status;
} statuses[] = {
	{ FINDING_FAILED, STATUS_SYSTEM },
	{ FINDING_DAMAGED, STATUS_NOT_AUTHENTIC },
	{ FINDING_REPAIRABLE, STATUS_NOT_AUTHENTIC },
	{ FINDING_SKIPPED, STATUS_NOT_READY },
};

static uint64_t counts[FINDING_KINDS];
static bool is_json;

void findings_start(bool json)
{
	is_json = json;
	if (!is_json)
		return;
	json_open(NULL, '{');
	json_number("version", 1);
	json_open("findings", '[');
}

void found_at(enum finding kind, const char *path, const char *lower, const char *text)
{
	counts[kind]++;
	progress_clear();
	if (is_json) {
		json_open(NULL, '{');
		json_string("kind", names[kind]);
		json_string("path", path);
		json_string("lower", lower);
		json_string("text", text);
		json_close('}');
		return;
	}
	if (path && lower && strcmp(path, lower) != 0)
		path = xformat("%s (%s)", path, lower);
	puts(as_text(bytes_of_string(xformat("%s: %s: %s", names[kind], path ?: lower, text))));
}

void found(enum finding kind, const struct node *node, const char *entry, const char *fmt, ...)
{
	const char *lower = node_lower_path(node);
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		allocated(NULL);
	va_end(args);
	if (entry)
		lower = node->parent ? xformat("%s/%s", lower, entry) : entry;
	found_at(kind, entry ? NULL : node_path(node), lower, text);
	free(text);
}

uint64_t findings_count(enum finding kind)
{
	return counts[kind];
}

static void print_summary(const char *verb, uint64_t objects)
{
	printf("%" PRIu64 " object%s %s", objects, objects == 1 ? "" : "s", verb);
	for (enum finding kind = FINDING_REPAIRED; kind < FINDING_KINDS; kind++)
		if (counts[kind])
			printf("; %" PRIu64 " %s", counts[kind], names[kind]);
	puts(counts[FINDING_REPAIRABLE] ? "; run 'zia fsck --repair' on the lower tree" : "");
}

void findings_finish(const char *verb, uint64_t objects)
{
	progress_clear();
	if (is_json) {
		json_close(']');
		json_number("objects", objects);
		json_close('}');
	} else {
		print_summary(verb, objects);
	}
	output_finish();
	for_each_row(row, statuses)
		if (counts[row->kind])
			exit(row->status);
	exit(STATUS_OK);
}
