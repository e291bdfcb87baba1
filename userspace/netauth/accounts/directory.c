// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/report.h"
#include "directory.h"

/* The numbers in an entry that is not empty. */
static const size_t least_numbers[DB_COUNT] = { [DB_PASSWD] = 3 };

static const char *outage;

static struct answers *directory_answers(void)
{
	static struct answers *known;

	if (!known)
		known = answers_read();
	return known;
}

static bool is_entry(enum database database, const char *text, struct nss_entry *entry)
{
	return text && entry_parse(text, entry) &&
	       (!*text || entry->numbers.count >= least_numbers[database]);
}

/* A lone "!" in place of another password is a lock: that of a password that was empty. */
static const char *with_history(enum database database, const char *now, const char *before)
{
	const char unset = '0' + PASSWORD_UNSET;

	if ((database == DB_PASSWD || database == DB_SHADOW) && *now == unset && before &&
	    *before && *before != unset)
		return xformat("%u%s", PASSWORD_LOCKED, now + 1);
	return now;
}

static const char *question_for(enum database database, const struct source *source,
				const char *name)
{
	return xformat("%s:%s:%s", database_names[database], source->name, name);
}

/* One that has told of a group has its members too. */
static bool has_answered(const struct source *source, enum database database)
{
	return answers_recall(directory_answers(), question_for(database, source, "")) ||
	       (database == DB_INITGROUPS &&
		answers_recall(directory_answers(), question_for(DB_GROUP, source, "")));
}

static enum doubt directory_consult(const struct source *source, enum database database,
				    const char *name, struct nss_entry *entry)
{
	const char *question = question_for(database, source, name);
	const char *before = answers_recall(directory_answers(), question);
	const char *now = source_ask(source, database, name);
	bool is_used = has_answered(source, database);

	now = now ? with_history(database, now, before) : NULL;
	if (is_entry(database, now, entry)) {
		answers_record(directory_answers(), question_for(database, source, ""), "");
		answers_record(directory_answers(), question, now);
		return DOUBT_NONE;
	}
	if (is_used && !outage) {
		outage = source->name;
		note("the source of accounts '%s' does not answer; its last answers stand", outage);
	}
	if (is_entry(database, before, entry))
		return DOUBT_NONE;
	*entry = (struct nss_entry){ 0 };
	return is_used ? DOUBT_OUTAGE : source->is_installed ? DOUBT_UNUSED_SOURCE : DOUBT_NONE;
}

struct finding directory_find(enum database database, const char *name)
{
	struct sources sources = sources_of(database);
	struct finding finding = { 0 };

	for_each(source, sources) {
		struct nss_entry entry;
		enum doubt doubt = directory_consult(source, database, name, &entry);

		if (doubt > finding.doubt)
			finding.doubt = doubt;
		if (doubt)
			continue;
		if (database == DB_INITGROUPS) {
			for_each(group, entry.numbers)
				list_add(finding.entry.numbers, *group);
		} else if (!finding.entry.numbers.count) {
			finding.entry = entry;
			finding.source = source;
		}
		if (entry.numbers.count ? source->ends_if_found :
					  source->is_installed && source->ends_if_absent)
			break;
	}
	return finding;
}

bool directory_id(enum database database, const char *name, uint32_t *id)
{
	struct nss_entry entry = directory_find(database, name).entry;

	if (entry.numbers.count)
		*id = entry.numbers.at[database == DB_PASSWD];
	return entry.numbers.count;
}

const char *directory_outage(void)
{
	return outage;
}

void directory_save(void)
{
	answers_write(directory_answers());
}
