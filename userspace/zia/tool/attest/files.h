/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Criteria in the files that people name and read. These functions die when they fail. */
#ifndef ATTEST_FILES_H
#define ATTEST_FILES_H

#include "zia/attest/criteria.h"

/* "-" is standard input. */
struct criteria read_criteria(const char *path);
/* All that the files named by the operands say, together. */
struct criteria read_operands(void);
void settle(struct criteria *criteria);
/* What @all says and @except does not. */
struct criteria subtract(const struct criteria *all, const struct criteria *except);
void print_criteria(const struct criteria *criteria);
void print_rules(const struct criteria *criteria, const char *prefix);

#endif /* ATTEST_FILES_H */
