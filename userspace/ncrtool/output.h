/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Standard output. A command uses either stdio or output_write(), which buffers no secret. */
#ifndef NCRTOOL_OUTPUT_H
#define NCRTOOL_OUTPUT_H

#include "keyfile/bytes.h"

/* Returns false, with errno set, unless all of @data was written. */
bool write_all(int fd, struct bytes data);

void output_init(void);
/* Dies if standard output is a terminal. */
void output_expect_binary(void);
void output_write(struct bytes data);
/* Prints @text, or with --json an object that has it as @key, beside the name @label. */
void output_result(const char *label, const char *key, const char *text);
/* Dies if anything that was printed did not arrive. */
void output_finish(void);
/* After a failure: if output_write() began an empty file, makes it empty again. */
void output_retract(void);

#endif /* NCRTOOL_OUTPUT_H */
