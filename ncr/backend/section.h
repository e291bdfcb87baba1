/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The conditions in which wolfCrypt runs, and the cleaning up after it.
 *
 * Within a section it may use vector registers and ncr_section_alloc(), and
 * nothing may sleep. Sections do not nest. Ending one wipes both.
 */
#ifndef _NCR_SECTION_H
#define _NCR_SECTION_H

#include "backend.h"
#include "wolf/wolf.h"

int ncr_section_init(void);
void ncr_section_exit(void);

void ncr_section_begin(void);
void ncr_section_end(void);
/* Ends the section, lets other tasks run, and begins another. */
void ncr_section_yield(void);

#endif /* _NCR_SECTION_H */
