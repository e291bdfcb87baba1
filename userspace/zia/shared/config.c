// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/file.h"
#include "common/memory.h"
#include "config.h"

#define MAX_FILE_SIZE (1 << 20)

int config_open(struct config *config, const char *path)
{
	struct bytes raw;
	int err = file_read(path, MAX_FILE_SIZE, &raw);

	*config = (struct config){ .rest = xtext(err ? bytes_of("", 0) : raw) };
	return err;
}

bool config_next(struct config *config)
{
	int len = strcspn(config->rest, "\r\n");
	char *words, *word;

	if (!*config->rest)
		return false;
	config->number++;
	config->text = xformat("%.*s", len, config->rest);
	config->rest += len;
	config->rest += *config->rest == '\r';
	config->rest += *config->rest == '\n';

	words = xformat("%.*s", (int)strcspn(config->text, "#"), config->text);
	for (config->word_count = 0; (word = strtok_r(words, " \t", &words)); config->word_count++)
		if (config->word_count < CONFIG_MAX_WORDS)
			config->words[config->word_count] = word;
	return true;
}
