/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Standard output. A command uses either stdio or output_write(), which buffers no secret. */
#ifndef COMMON_OUTPUT_H
#define COMMON_OUTPUT_H

#include "bytes.h"

/* Returns false, with errno set, unless all of @data was written. */
bool write_all(int fd, struct bytes data);

void output_init(void);
/* Dies if standard output is a terminal. */
void output_expect_binary(void);
void output_write(struct bytes data);
/* Dies if anything that was printed did not arrive. */
void output_finish(void);
/* After a failure: if output_write() began an empty file, makes it empty again. */
void output_retract(void);

#endif /* COMMON_OUTPUT_H */
