// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <stdio.h>

#include "common/account.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/report.h"
#include "describe.h"
#include "key-limits.h"
#include "usage.h"
#include "x509.h"

static uint64_t unattributed;

static bool ask_kernel(const struct ncr_object *object, struct ncr_key_usage *counts)
{
	static struct ncr *ncr;
	int key, err;

	if (!ncr && ncr_open(&ncr))
		return false;
	key = ncr_object_load(object, ncr);
	if (key < 0)
		return false;
	err = ncr_key_usage(ncr, key, counts);
	ncr_key_close(ncr, key);
	unattributed = counts->unattributed;
	return !err;
}

struct usage usage_of(const struct name *name)
{
	struct usage usage = { 0 };

	if (name->key.object) {
		usage.is_known = ask_kernel(name->key.object, &usage.counts);
		usage.created = ncr_object_created(name->key.object);
	}
	if (name->cert.object)
		usage.expires = x509_expiry_if_any(object_field(name->cert.object, NCR_FIELD_VALUE));
	return usage;
}

void usage_json(const struct usage *usage)
{
	if (usage->is_known) {
		json_number("uses", usage->counts.uses);
		json_number("refusals", usage->counts.refusals);
	}
	if (usage->counts.last_time) {
		json_open("last_use", '{');
		json_number("time", usage->counts.last_time);
		json_string("user", user_name(usage->counts.last_uid));
		json_number("uid", usage->counts.last_uid);
		json_number("pid", usage->counts.last_pid);
		json_close('}');
	}
	if (usage->created)
		json_number("created", usage->created);
	if (usage->expires)
		json_number("certificate_expires", usage->expires);
}

void usage_note_unattributed(void)
{
	if (unattributed)
		note("%" PRIu64 " more uses were of keys beyond the %d that are counted for a user",
		     unattributed, NCR_MAX_COUNTED);
}

enum metric { USES, REFUSALS, LAST_USE, CREATED, ENDS, EXPIRES, METRICS };

static const struct {
	const char *name, *help;
} metrics[METRICS] = {
	[USES] = { "ncr_key_uses_total", "Operations with the key's secret since boot." },
	[REFUSALS] = { "ncr_key_refusals_total", "Uses that were refused since boot." },
	[LAST_USE] = { "ncr_key_last_use_timestamp_seconds", "When it was last used." },
	[CREATED] = { "ncr_key_created_timestamp_seconds", "When it was first stored." },
	[ENDS] = { "ncr_key_expiry_timestamp_seconds", "When its last day ends." },
	[EXPIRES] = { "ncr_certificate_expiry_timestamp_seconds", "When its certificate ends." },
};

struct series {
	const char *labels;
	bool has_counts;
	uint64_t values[METRICS];
};

/* as_text() leaves no line's end to escape. */
static const char *metric_label(struct bytes value)
{
	const char *text = as_text(value);
	char *escaped = xalloc(2 * strlen(text)), *at = escaped;

	for (; *text; *at++ = *text++)
		if (*text == '"' || *text == '\\')
			*at++ = '\\';
	return escaped;
}

static struct series series_of(const struct name *name)
{
	struct usage usage = usage_of(name);

	return (struct series){
		xformat("name=\"%s\",id=\"%s\",token=\"%s\",store=\"%s\"",
			metric_label(describe_label(name)), as_hex(name->id),
			metric_label(bytes_of_string(describe_token(name))),
			metric_label(bytes_of_string(describe_store(name)))),
		usage.is_known, {
			usage.counts.uses, usage.counts.refusals, usage.counts.last_time,
			usage.created, limits_of(describe_info(name)).last_second, usage.expires,
		}
	};
}

static void print_heading(const char *name, const char *help)
{
	printf("# HELP %s %s\n# TYPE %s %s\n", name, help, name,
	       strstr(name, "_total") ? "counter" : "gauge");
}

void usage_print_metrics(const struct name *names, size_t count)
{
	struct series *all = xalloc(count * sizeof(*all));

	for (size_t i = 0; i < count; i++) {
		all[i] = series_of(&names[i]);
		/* Two keys may have one label and one id, and two series may not. */
		if (i && bytes_equal(names[i].id, names[i - 1].id) &&
		    bytes_equal(describe_label(&names[i]), describe_label(&names[i - 1])))
			all[i].labels = xformat("%s,row=\"%zu\"", all[i].labels, i);
	}
	for (enum metric metric = 0; metric < METRICS; metric++) {
		print_heading(metrics[metric].name, metrics[metric].help);
		for (const struct series *series = all; series < all + count; series++)
			if (series->values[metric] || (series->has_counts && metric <= REFUSALS))
				printf("%s{%s} %" PRIu64 "\n", metrics[metric].name, series->labels,
				       series->values[metric]);
	}
	print_heading("ncr_unattributed_uses_total", "Uses of keys that are too many to count.");
	printf("ncr_unattributed_uses_total %" PRIu64 "\n", unattributed);
}
