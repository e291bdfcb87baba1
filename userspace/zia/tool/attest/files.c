// SPDX-License-Identifier: GPL-2.0-or-later
#include "files.h"

#include <stdlib.h>

#include "common/input.h"
#include "common/memory.h"
#include "common/options.h"
#include "common/report.h"

struct criteria read_criteria(const char *path)
{
	uint8_t *buffer = allocated(malloc(CRITERIA_MAX_SIZE + 1));
	struct bytes raw = input_read(input_open(path), buffer, CRITERIA_MAX_SIZE + 1);
	char error[CRITERIA_ERROR_SIZE] = "it is longer than 64 MiB";
	struct criteria criteria = {};

	if (raw.len > CRITERIA_MAX_SIZE ||
	    !criteria_parse(&criteria, bytes_of_string(xtext(raw)), error))
		die(STATUS_BAD_INPUT, "cannot use %s: %s", input_name(path), error);
	free(buffer);
	return criteria;
}

struct criteria read_operands(void)
{
	struct criteria all = {};

	for (size_t i = 0; operand(i); i++) {
		struct criteria one = read_criteria(operand(i));

		criteria_merge(&all, &one, &(struct criteria){});
		criteria_free(&one);
	}
	settle(&all);
	return all;
}

void settle(struct criteria *criteria)
{
	if (!criteria_settle(criteria))
		allocated(NULL);
}

struct criteria subtract(const struct criteria *all, const struct criteria *except)
{
	struct criteria rest = {};

	criteria_merge(&rest, all, except);
	settle(&rest);
	return rest;
}

void print_criteria(const struct criteria *criteria)
{
	char *text = allocated(criteria_format(criteria));

	fputs(text, stdout);
	free(text);
}

void print_rules(const struct criteria *criteria, const char *prefix)
{
	if (!criteria_print_body(stdout, criteria, prefix))
		allocated(NULL);
}
