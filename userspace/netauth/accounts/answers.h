/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The file "answers": what each source of accounts last said. After a first line that gives the
 * version, each line is DATABASE:SOURCE:NAME:ENTRY. One with no name shows that the source has
 * answered before.
 */
#ifndef NETAUTH_ANSWERS_H
#define NETAUTH_ANSWERS_H

#include "netauth/list.h"

#define ANSWERS_FILE "answers"

struct answers {
	void *by_question;		/* a tsearch() tree */
	LIST(struct known_answer *) all;
};

/* An entry, as sources.h describes it. */
struct nss_entry {
	LIST(uint32_t) numbers;		/* empty if there is no such name */
	const char *rest;		/* what follows their colon */
};

bool entry_parse(const char *text, struct nss_entry *entry);

/* What cannot be read is not known. */
struct answers *answers_read(void);
/* Keeps those that were recalled or recorded. It reports a failure, and returns. */
void answers_write(const struct answers *answers);

/* @question is DATABASE:SOURCE:NAME. NULL if it was never answered. */
const char *answers_recall(struct answers *answers, const char *question);
void answers_record(struct answers *answers, const char *question, const char *entry);

#endif /* NETAUTH_ANSWERS_H */
