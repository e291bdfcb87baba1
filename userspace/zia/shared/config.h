/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files that people edit: lines of words, with comments from '#' on. */
#ifndef ZIA_CONFIG_H
#define ZIA_CONFIG_H

#include "common/bytes.h"

#define CONFIG_MAX_WORDS 3

struct config {
	char *rest;

	/* The current line. */
	unsigned int number;
	const char *text;
	size_t word_count;		/* may be 0, or more than there is room for */
	const char *words[CONFIG_MAX_WORDS];
};

/* Returns a negative errno, and leaves @config empty, if the file cannot be read. */
int config_open(struct config *config, const char *path);
/* False after the last line. */
bool config_next(struct config *config);

#endif /* ZIA_CONFIG_H */
