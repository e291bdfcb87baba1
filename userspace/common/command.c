// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <sys/param.h>

#include "command.h"
#include "memory.h"
#include "output.h"
#include "report.h"

#define MIN_NAME_WIDTH 14

static const struct program *program;

/* With @command NULL, the first. */
static const struct command *next_command(const struct command *const **table,
					  const struct command *command)
{
	command = command ? command + 1 : **table;
	while (command && !command->name)
		command = *++*table;
	return command;
}

/* Calls @visit for each command whose name starts with @prefix, and returns their number. */
static size_t visit_commands(const char *prefix, void (*visit)(const struct command *, void *),
			     void *arg)
{
	const struct command *const *table = program->tables, *command = NULL;
	size_t count = 0;

	while ((command = next_command(&table, command))) {
		if (strncmp(command->name, prefix, strlen(prefix)) != 0)
			continue;
		if (visit)
			visit(command, arg);
		count++;
	}
	return count;
}

static const struct command *command_named(const char *name)
{
	const struct command *const *table = program->tables, *command = NULL;

	while ((command = next_command(&table, command)) && strcmp(command->name, name) != 0)
		;
	return command;
}

/* Whether @word is the first of some command's two. */
static bool is_group(const char *word)
{
	return visit_commands(xformat("%s ", word), NULL, NULL);
}

/* The one that the operands name, from @first on. NULL if they name only a group. */
static const struct command *find_command(size_t first)
{
	const char *word = operand(first), *next = operand(first + 1);
	const struct command *command = next ? command_named(xformat("%s %s", word, next)) : NULL;

	if (!command && !strchr(word, ' '))
		command = command_named(word);
	if (command)
		return command;
	if (!is_group(word))
		die(STATUS_USAGE, "'%s' is not a command; '%s --help' lists them", word,
		    program_name);
	if (next)
		die(STATUS_USAGE, "'%s %s' is not a command; '%s %s --help' lists them", word, next,
		    program_name, word);
	return NULL;
}

static uint64_t common_options(void)
{
	return program->common_options | 1ULL << option_named("help");
}

static uint64_t options_of(const struct command *command)
{
	return common_options() | command->options | command->required |
	       (program->more_options ? program->more_options(command) : 0);
}

static void command_measure(const struct command *command, void *width)
{
	*(int *)width = MAX(*(int *)width, (int)strlen(command->name));
}

static void print_summary(const struct command *command, void *width)
{
	printf("  %-*s %s\n", *(int *)width, command->name, command->summary);
}

static void print_commands(const char *prefix, const char *about)
{
	int width = MIN_NAME_WIDTH;

	printf("Usage: %s %sCOMMAND [OPERAND...] [OPTION...]\n\n%sCommands:\n", program_name,
	       prefix, about);
	visit_commands(prefix, command_measure, &width);
	visit_commands(prefix, print_summary, &width);
}

static void print_overview(void)
{
	print_commands("", xformat("%s\n", program->about));
	printf("\nOptions:\n");
	options_print_help(common_options() | 1ULL << option_named("version"));
	printf("\n%s", program->epilogue);
}

static void print_help(size_t first)
{
	const struct command *command = find_command(first);

	if (!command) {
		print_commands(xformat("%s ", operand(first)), "");
		return;
	}
	printf("Usage: %s %s %s%s%s[OPTION...]\n\nTo %s.\n\n%s\nOptions:\n", program_name,
	       command->name, command->operands, *command->operands ? " " : "",
	       options_synopsis(command->required), command->summary, command->details);
	options_print_help(options_of(command));
	if (program->more_help)
		program->more_help(command);
	printf("\nExamples:\n%s", command->examples);
}

static void check_operands(const struct command *command)
{
	char *rest = xformat("%s", command->operands), *word;
	size_t count = 0;

	while ((word = strtok_r(rest, " ", &rest))) {
		if (strstr(word, "..."))
			return;
		if (!operand(count++) && *word != '[')
			die(STATUS_USAGE, "%s is missing; write '%s %s %s'", word,
			    program_name, command->name, command->operands);
	}
	if (operand(count))
		die(STATUS_USAGE, "'%s' is one operand too many; see '%s %s --help'",
		    operand(count), program_name, command->name);
}

static void command_run(const struct command *command)
{
	if (!command)
		die(STATUS_USAGE, "'%s' needs a second word; '%s %s --help' lists them", operand(0),
		    program_name, operand(0));
	options_take_command(command->name);
	options_check(command->name, ~options_of(command), command->required);
	check_operands(command);
	command->run();
}

void program_start(const char *name)
{
	program_name = name;
	output_init();
	memory_protect();
}

int program_run(const struct program *which, int argc, char **argv)
{
	const char *word, *help;

	program = which;
	program_start(program->name);
	options_parse(program->options, program->option_count, argc, argv);
	word = operand(0);
	help = option(option_named("help"));

	if (option(option_named("version")))
		printf("%s %s\n", program_name, VERSION);
	else if (word && !strcmp(word, "help") && operand(1))
		print_help(1);
	else if (word ? !strcmp(word, "help") : !!help)
		print_overview();
	else if (!word)
		die(STATUS_USAGE, "no command is given; '%s --help' lists them", program_name);
	else if (help)
		print_help(0);
	else
		command_run(find_command(0));
	output_finish();
	return STATUS_OK;
}
