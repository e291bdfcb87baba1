/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The conditions in which the libraries' fast routines run, and the cleaning up after them.
 * Each processor's folder implements this, and has an arch.h that picks among its routines.
 *
 * Within a section, code may use vector registers, and may not sleep. Sections do not nest.
 * Ending one wipes those registers.
 */
#ifndef _NCR_SECTION_H
#define _NCR_SECTION_H

#include <linux/sched.h>

#include "arch.h"
#include "backend.h"

/* Whether the processor has all that the fastest routines need. */
extern bool ncr_cpu_is_fast;
/* Whether it multiplies without carries, as ncr_fast_polyval() needs. */
extern bool ncr_cpu_has_clmul;
/* Which of NCR_TWINS() suits it. */
extern bool ncr_twin;

void ncr_section_init(void);
void ncr_section_begin(void);
void ncr_section_end(void);

/* Ends the section, lets other tasks run, and begins another. */
static inline void ncr_section_yield(void)
{
	ncr_section_end();
	cond_resched();
	ncr_section_begin();
}

/* As ncr_wipe_stack(), after the routines that keep several KiB of tables there. */
int ncr_wipe_deep_stack(int err);

#endif /* _NCR_SECTION_H */
