// SPDX-License-Identifier: GPL-2.0-or-later
/* The command that shows what is stored. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <uniwidth.h>

#include "commands.h"
#include "common/account.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "describe.h"
#include "policy.h"

/* One long name should not push every other row off the screen. */
#define MAX_COLUMN 40

enum column { COL_NAME, COL_TYPE, COL_OWNER, COL_ORIGIN, COL_HAS, COL_FLAGS, COL_ID, COL_COUNT };

struct row {
	const char *cells[COL_COUNT];
};

static int compare_field(const struct entry *a, const struct entry *b, enum ncr_field field)
{
	struct bytes x = object_field(a->object, field), y = object_field(b->object, field);

	return memcmp(x.data, y.data, MIN(x.len, y.len)) ?: (x.len > y.len) - (x.len < y.len);
}

static int compare_names(const struct entry *a, const struct entry *b)
{
	return compare_field(a, b, NCR_FIELD_LABEL) ?: compare_field(a, b, NCR_FIELD_ID);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_names(a, b) ?:
	       (int)ncr_object_kind(a->object) - (int)ncr_object_kind(b->object);
}

/* Keeps the keys and certificates, in order, and returns how many files are damaged. */
static size_t sort_out(struct entries *found)
{
	size_t kept = 0, damaged = 0;

	for_each_entry(entry, *found) {
		if (entry->object && ncr_object_kind(entry->object) != NCR_KIND_DATA) {
			found->at[kept++] = *entry;
		} else if (!entry->object && entry->error != EACCES) {
			note("%s", entry->problem);
			damaged++;
		}
	}
	found->count = kept;
	qsort(found->at, kept, sizeof(*found->at), compare_entries);
	return damaged;
}

static struct entry *place_for(struct name *name, const struct entry *entry)
{
	if (ncr_object_kind(entry->object) == NCR_KIND_KEY)
		return &name->key;
	return ncr_object_kind(entry->object) == NCR_KIND_PUBLIC ? &name->public : &name->cert;
}

/* Takes the objects that belong together off the front of the sorted @rest. */
static struct name take_name(struct entries *rest)
{
	const struct entry *first = rest->at;
	struct name name = { .id = object_field(first->object, NCR_FIELD_ID) };

	for (; rest->count && !compare_names(first, rest->at); rest->at++, rest->count--) {
		struct entry *place = place_for(&name, rest->at);

		if (place->object)
			break;
		*place = *rest->at;
	}
	/* A list of everything gives an unlabelled key a row of its own. */
	if (operand(0))
		name_add_unlabelled(&name);
	return name;
}

static const char *parts_of(const struct name *name)
{
	if (name->key.object)
		return name->cert.object ? "key,cert" : "key";
	if (name->public.object)
		return name->cert.object ? "public,cert" : "public";
	return "cert";
}

static const char *flags_of(const struct ncr_params *info)
{
	uint32_t flags = info ? ncr_params_get_u32(info, NCR_ATTR_FLAGS) : 0;

	if (!info || ncr_params_get_u32(info, NCR_ATTR_GATE) == NCR_GATE_NONE)
		return flag_list(flags);
	return flags ? xformat("%s,token", flag_list(flags)) : "token";
}

static struct row make_row(const struct name *name)
{
	const struct ncr_params *info = describe_info(name);

	return (struct row){ {
		[COL_NAME] = as_text(describe_label(name)),
		[COL_TYPE] = describe_type(name),
		[COL_OWNER] = info ? user_name(ncr_params_get_u32(info, NCR_ATTR_OWNER)) : "-",
		[COL_ORIGIN] = describe_origin(name) ?: "-",
		[COL_HAS] = parts_of(name),
		[COL_FLAGS] = flags_of(info),
		[COL_ID] = as_hex(name->id),
	} };
}

static int width_of(const char *cell)
{
	return u8_strwidth((const uint8_t *)cell, "UTF-8");
}

static void print_table(struct entries rest)
{
	struct row *rows = xalloc((rest.count + 1) * sizeof(*rows)), *end = rows;
	int widths[COL_COUNT] = { 0 };

	*end++ = (struct row){ { "NAME", "TYPE", "OWNER", "ORIGIN", "HAS", "FLAGS", "ID" } };
	while (rest.count) {
		struct name name = take_name(&rest);

		*end++ = make_row(&name);
	}
	for (const struct row *row = rows; row < end; row++)
		for (int i = 0; i < COL_ID; i++)
			widths[i] = MAX(widths[i], MIN(width_of(row->cells[i]), MAX_COLUMN));
	for (const struct row *row = rows; row < end; row++) {
		for (int i = 0; i < COL_ID; i++)
			printf("%s%*s", row->cells[i],
			       2 + MAX(widths[i] - width_of(row->cells[i]), 0), "");
		puts(row->cells[COL_ID]);
	}
}

static void print_json(struct entries rest)
{
	json_open(NULL, '[');
	while (rest.count) {
		struct name name = take_name(&rest);

		describe_json(&name);
	}
	json_close(']');
}

void cmd_list(void)
{
	struct entries found = stores_find(0, operand(0), bytes_of(NULL, 0));
	size_t damaged = sort_out(&found);

	if (operand(0) && !found.count && !damaged)
		name_find(operand(0), OPT_NONE);
	if (option(OPT_JSON))
		print_json(found);
	else if (found.count)
		print_table(found);
	output_finish();
	if (damaged)
		die(STATUS_BAD_INPUT,
		    "%zu of the stored files cannot be read; restore them, or use 'ncrtool delete'",
		    damaged);
}
