/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The command line. Options may stand anywhere in it, and are never abbreviated.
 *
 * A program numbers its options in an enum whose members begin with OPT_, and describes them in
 * a table in that order. "help" and "version" must be among them. A set of options is a mask.
 */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include "bytes.h"

#define MAX_OPTIONS	64
#define OPT(name)	(1ULL << OPT_##name)

struct option_row {
	const char *name;
	const char *value;	/* NULL if it takes none */
	const char *help;
	bool is_list;		/* it may be repeated */
};

/* The words that are not options become the operands. */
void options_parse(const struct option_row *table, size_t count, int argc, char **argv);
/* The first operands were the name of the subcommand @command: drops them. */
void options_take_command(const char *command);
/* Dies, blaming @who, if an option of @unwanted is given or one of @required is not. */
void options_check(const char *who, uint64_t unwanted, uint64_t required);
/* "--with KEY " and the like. */
const char *options_synopsis(uint64_t options);
void options_print_help(uint64_t options);

/* NULL if there are not so many. */
const char *operand(size_t index);

/* The number of the option --@name, or MAX_OPTIONS, which is never given. */
unsigned int option_named(const char *name);
/* The option's value, "" if it takes none, or NULL. Repeated lists are joined by commas. */
const char *option(unsigned int which);
/* From hexadecimal or "text:...". Its data is NULL if the option is absent. */
struct bytes option_bytes(unsigned int which);
uint32_t option_number(unsigned int which, uint32_t min, uint32_t max, uint32_t fallback);

/* Reads a decimal number, and nothing else. */
bool parse_number(const char *text, uint32_t *number);

#endif /* COMMON_OPTIONS_H */
