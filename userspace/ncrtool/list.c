// SPDX-License-Identifier: GPL-2.0-or-later
/* The command that shows what is stored. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "commands.h"
#include "common/account.h"
#include "common/clock.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "describe.h"
#include "inventory.h"
#include "policy.h"
#include "table.h"
#include "usage.h"

enum column {
	COL_NAME, COL_TYPE, COL_OWNER, COL_ORIGIN, COL_HAS, COL_FLAGS, COL_ID,
	COL_USES, COL_REFUSED, COL_LAST_USE, COL_AGE, COL_EXPIRES, COL_TOKEN, COL_LIMITS, COL_STORE,
	COL_COUNT
};

struct names {
	struct name *at;
	size_t count;
	size_t damaged;		/* files and tokens */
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

static const char *last_use_of(const struct ncr_key_usage *counts)
{
	return counts->last_time ? xformat("%s by %s", date_text(counts->last_time),
					   user_name(counts->last_uid)) : NULL;
}

static void fill_usage(const char *row[COL_COUNT], const struct name *name)
{
	struct usage usage = usage_of(name);
	uint64_t now = time(NULL);

	if (usage.is_known) {
		row[COL_USES] = xformat("%llu", usage.counts.uses);
		row[COL_REFUSED] = xformat("%llu", usage.counts.refusals);
		row[COL_LAST_USE] = last_use_of(&usage.counts);
	}
	if (usage.created)
		row[COL_AGE] = xformat("%" PRIu64 "d", (MAX(now, usage.created) - usage.created) / DAY);
	if (usage.expires)
		row[COL_EXPIRES] = xformat("%.10s", date_text(usage.expires));
}

static void fill_row(const char *row[COL_COUNT], const struct name *name)
{
	const struct ncr_params *info = describe_info(name);
	const char *token = describe_named_token(name);

	row[COL_NAME] = as_text(describe_label(name));
	row[COL_TYPE] = describe_type(name);
	row[COL_OWNER] = info ? user_name(ncr_params_get_u32(info, NCR_ATTR_OWNER)) : NULL;
	row[COL_ORIGIN] = describe_origin(name);
	row[COL_HAS] = parts_of(name);
	row[COL_FLAGS] = flags_of(info);
	row[COL_ID] = name->id.len ? as_hex(name->id) : "-";
	row[COL_TOKEN] = token ? as_text(bytes_of_string(token)) : NULL;
	row[COL_LIMITS] = info ? limits_text(info) : NULL;
	row[COL_STORE] = option(OPT_ALL) ? as_text(bytes_of_string(describe_store(name))) : NULL;
	fill_usage(row, name);
}

static void print_table(struct names names)
{
	static const char *const headings[COL_COUNT] = {
		"NAME", "TYPE", "OWNER", "ORIGIN", "HAS", "FLAGS", "ID", "USES", "REFUSED",
		"LAST USE", "AGE", "CERT ENDS", "TOKEN", "LIMITS", "STORE",
	};
	const char **cells = memcpy(xalloc((names.count + 1) * sizeof(headings)), headings,
				    sizeof(headings));

	for (size_t i = 0; i < names.count; i++)
		fill_row(cells + (i + 1) * COL_COUNT, &names.at[i]);
	table_print(cells, names.count + 1, COL_COUNT);
}

static void print_json(struct names names)
{
	json_open(NULL, '[');
	for (size_t i = 0; i < names.count; i++)
		describe_json(&names.at[i]);
	json_close(']');
}

static void names_add(struct names *names, struct entries found)
{
	const struct name *old = names->at;

	names->damaged += sort_out(&found);
	if (!found.count)
		return;
	names->at = xalloc((names->count + found.count) * sizeof(*old));
	if (old)
		memcpy(names->at, old, names->count * sizeof(*old));
	while (found.count)
		names->at[names->count++] = take_name(&found);
}

static bool is_searched_anyway(const struct ncr_store *store)
{
	return store == stores()[0] || store == stores()[1];
}

static struct names names_find(void)
{
	struct names names = { 0 };
	const struct holding *other = inventory(option(OPT_ALL), &names.damaged);

	names_add(&names, stores_find(0, operand(0), bytes_of(NULL, 0)));
	for (; other; other = other->next)
		if (!is_searched_anyway(other->store))
			names_add(&names, store_find(other->store, 0, operand(0)));
	return names;
}

void cmd_list(void)
{
	struct names names;

	if (option(OPT_PROMETHEUS))
		options_check("--prometheus", OPT(JSON), 0);
	if (option(OPT_ALL))
		options_check("--all", OPT(IN), 0);
	names = names_find();
	if (operand(0) && !names.count && !names.damaged)
		name_find(operand(0), OPT_NONE);
	if (option(OPT_JSON))
		print_json(names);
	else if (option(OPT_PROMETHEUS))
		usage_print_metrics(names.at, names.count);
	else if (names.count)
		print_table(names);
	output_finish();
	usage_note_unattributed();
	if (names.damaged)
		die(STATUS_BAD_INPUT,
		    "%zu of the stored files cannot be read; restore them, or use 'ncrtool delete'",
		    names.damaged);
}
