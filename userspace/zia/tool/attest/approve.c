// SPDX-License-Identifier: GPL-2.0-or-later
/* The owner's commands that are about a host's criteria. */
#include <stdlib.h>

#include "common/report.h"
#include "files.h"
#include "hosts.h"
#include "subcommands.h"
#include "zia/tool/options.h"

void attest_show(void)
{
	struct criteria criteria = host_read(chosen_host(), RECORD_CRITERIA);

	print_criteria(&criteria);
	criteria_free(&criteria);
}

/* Takes over both. */
static void approve_compare(struct criteria old, struct criteria new)
{
	struct criteria gone = subtract(&old, &new), added = subtract(&new, &old);

	print_rules(&gone, "- ");
	print_rules(&added, "+ ");
	criteria_free(&gone);
	criteria_free(&added);
	criteria_free(&old);
	criteria_free(&new);
}

static struct criteria approve_beyond(const struct known_host *host, const char *name,
				      const struct criteria *criteria)
{
	struct criteria all = host_read(host, name), rest = subtract(&all, criteria);

	criteria_free(&all);
	return rest;
}

/* The host can change its lists at any time, so what was shown is kept for 'approve'. */
static void show_pending(const struct known_host *host)
{
	static const struct {
		const char *record, *heading;
	} lists[] = {
		{ RECORD_PROPOSED, "has proposed, with nothing to vouch for it" },
		{ RECORD_OBSERVED, "has run, as its TPM attests" },
	};
	struct criteria criteria = host_read(host, RECORD_CRITERIA), shown = {};

	puts(CRITERIA_HEADING);
	for_each_row(list, lists) {
		struct criteria new = approve_beyond(host, list->record, &criteria);

		if (!criteria_is_empty(&new))
			printf("# What %s %s:\n", host->name, list->heading);
		print_rules(&new, "");
		criteria_merge(&shown, &new, &criteria);
		criteria_free(&new);
	}
	settle(&shown);
	if (criteria_is_empty(&shown))
		printf("# Nothing of %s awaits approval.\n", host->name);
	host_check(host, record_write_criteria(host->folder, RECORD_SHOWN, &shown));
	criteria_free(&shown);
	criteria_free(&criteria);
}

void attest_diff(void)
{
	options_check("attest diff of two files", operand(1) ? OPT(HOST) : 0, 0);
	if (operand(1))
		approve_compare(read_criteria(operand(0)), read_criteria(operand(1)));
	else if (operand(0))
		approve_compare(host_read(chosen_host(), RECORD_CRITERIA),
				read_criteria(operand(0)));
	else
		show_pending(chosen_host());
}

/* The serial stays, or the host could bring back older criteria that the authority signed. */
static void approve_store(const struct known_host *host, struct criteria *criteria)
{
	criteria->is_signed = false;
	*criteria->host = '\0';
	settle(criteria);
	host_check(host, record_write_criteria(host->folder, RECORD_CRITERIA, criteria));
}

static struct criteria approve_emptied(const struct known_host *host)
{
	char error[CRITERIA_ERROR_SIZE];
	struct criteria old = {}, kept;

	record_read_criteria(host->folder, RECORD_CRITERIA, &old, error);
	kept = (struct criteria){ .period = old.period, .serial = old.serial };
	criteria_free(&old);
	return kept;
}

void attest_approve(void)
{
	const struct known_host *host = chosen_host();
	struct criteria criteria, more, left;
	size_t before;

	if (option(OPT_REPLACE) && !operand(0))
		die(STATUS_USAGE, "--replace needs the FILE that is to take the criteria's place");
	more = operand(0) ? read_operands() : host_read(host, RECORD_SHOWN);
	if (!operand(0) && criteria_is_empty(&more))
		die(STATUS_NOT_FOUND, "nothing has been shown for approval; run 'zia attest diff'");

	criteria = option(OPT_REPLACE) ? approve_emptied(host) : host_read(host, RECORD_CRITERIA);
	before = criteria.count;
	criteria_merge(&criteria, &more, &(struct criteria){});
	approve_store(host, &criteria);
	printf("%s has %zu rules, of which %zu are new.\n", host->name, criteria.count,
	       criteria.count - before);

	host_check(host, record_remove(host->folder, RECORD_SHOWN));
	left = approve_beyond(host, RECORD_PROPOSED, &criteria);
	if (criteria_is_empty(&left))
		host_check(host, record_remove(host->folder, RECORD_PROPOSED));
	criteria_free(&left);
	criteria_free(&more);
	criteria_free(&criteria);
}

void attest_reject(void)
{
	const struct known_host *host = chosen_host();

	host_check(host, record_remove(host->folder, RECORD_SHOWN));
	host_check(host, record_remove(host->folder, RECORD_PROPOSED));
}

void attest_period(void)
{
	const struct known_host *host = chosen_host();
	struct criteria criteria = host_read(host, RECORD_CRITERIA);

	if (!operand(0))
		printf("%u\n", criteria.period ?: PERIOD_DEFAULT);
	else if (parse_number(operand(0), &criteria.period) && criteria.period &&
		 criteria.period <= PERIOD_MAX)
		approve_store(host, &criteria);
	else
		die(STATUS_USAGE, "the period is a number of seconds, from 1 to %d", PERIOD_MAX);
	criteria_free(&criteria);
}
