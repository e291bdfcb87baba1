// SPDX-License-Identifier: GPL-2.0-or-later
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "answers.h"
#include "common/file.h"
#include "common/options.h"
#include "common/report.h"
#include "netauth/config.h"

#define FIRST_LINE	"netauth answers 1"
#define MAX_SIZE	(256 << 20)

struct known_answer {
	const char *question, *entry;
	bool is_needed;
};

bool entry_parse(const char *text, struct nss_entry *entry)
{
	char *rest = xformat("%s", text), *numbers = strsep(&rest, ":");
	uint32_t number;

	*entry = (struct nss_entry){ .rest = rest ?: "" };
	while (*text && numbers) {
		if (!parse_number(strsep(&numbers, ","), &number))
			return false;
		list_add(entry->numbers, number);
	}
	return true;
}

static int compare_questions(const void *a, const void *b)
{
	const struct known_answer *left = a, *right = b;

	return strcmp(left->question, right->question);
}

static struct known_answer *answers_find(const struct answers *answers, const char *question)
{
	const struct known_answer wanted = { .question = question };
	struct known_answer **found = tfind(&wanted, &answers->by_question, compare_questions);

	return found ? *found : NULL;
}

static struct known_answer *answers_set(struct answers *answers, const char *question,
					const char *entry)
{
	struct known_answer *answer = answers_find(answers, question);

	if (!answer) {
		answer = xalloc(sizeof(*answer));
		answer->question = question;
		allocated(tsearch(answer, &answers->by_question, compare_questions));
		list_add(answers->all, answer);
	}
	answer->entry = entry;
	return answer;
}

/* The colon after the question, or NULL. */
static char *end_of_question(const char *line)
{
	char *colon = strchr(line, ':');

	for (int i = 0; colon && i < 2; i++)
		colon = strchr(colon + 1, ':');
	return colon;
}

struct answers *answers_read(void)
{
	struct answers *answers = xalloc(sizeof(*answers));
	char *rest, *line, *colon;
	struct bytes data;

	if (file_read(config_file(ANSWERS_FILE), MAX_SIZE, &data))
		return answers;
	rest = memcpy(xalloc(data.len), data.data, data.len);
	if (strcmp(strsep(&rest, "\n"), FIRST_LINE) != 0)
		return answers;
	/* A last line that was cut short would lack groups. */
	while ((line = strsep(&rest, "\n")) && rest) {
		colon = end_of_question(line);
		if (!colon)
			continue;
		*colon = '\0';
		answers_set(answers, line, colon + 1)->is_needed = colon[-1] == ':';
	}
	return answers;
}

void answers_write(const struct answers *answers)
{
	struct printed text;
	FILE *out = print_begin(&text);

	fprintf(out, FIRST_LINE "\n");
	for_each(answer, answers->all)
		if ((*answer)->is_needed)
			fprintf(out, "%s:%s\n", (*answer)->question, (*answer)->entry);
	config_keep(ANSWERS_FILE, bytes_of_string(print_end(&text)), 0600);
}

const char *answers_recall(struct answers *answers, const char *question)
{
	struct known_answer *answer = answers_find(answers, question);

	if (!answer)
		return NULL;
	answer->is_needed = true;
	return answer->entry;
}

void answers_record(struct answers *answers, const char *question, const char *entry)
{
	/* Either would let one answer pass for another. */
	if (!end_of_question(question) && !strchr(question, '\n'))
		answers_set(answers, question,
			    xformat("%.*s", (int)strcspn(entry, "\n"), entry))->is_needed = true;
}
