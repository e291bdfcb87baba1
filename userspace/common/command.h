/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A program that is a table of subcommands, and its help. */
#ifndef COMMON_COMMAND_H
#define COMMON_COMMAND_H

#include "options.h"

struct command {
	const char *name;	/* one word, or two such as "domain init" */
	const char *operands;	/* those in brackets are optional; "..." allows any more */
	void (*run)(void);	/* finds its operands and options in options.h, already checked */
	const char *summary;	/* completes "To ..." */
	const char *details;
	const char *examples;
	uint64_t options;	/* besides the required and the common ones */
	uint64_t required;
	int kind;		/* for the program's hooks */
};

struct program {
	const char *name;
	const char *about;	/* these two stand before and after the lists in --help */
	const char *epilogue;
	const struct option_row *options;
	size_t option_count;
	uint64_t common_options;		/* those of every command, besides --help */
	const struct command *const *tables;	/* ends in NULL, and each in an empty row */

	/* Either may be NULL. */
	uint64_t (*more_options)(const struct command *command);
	void (*more_help)(const struct command *command);
};

/* Guards the standard streams and the memory. For a program that has no subcommands. */
void program_start(const char *name);
/* All of main(). */
int program_run(const struct program *program, int argc, char **argv);

#endif /* COMMON_COMMAND_H */
