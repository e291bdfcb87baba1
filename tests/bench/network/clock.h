/* SPDX-License-Identifier: GPL-2.0-or-later */
/* On the instruction clock, a nanosecond is an instruction. */
#ifndef BENCH_CLOCK_H
#define BENCH_CLOCK_H

long clock_now(void);
/* What the whole guest runs for one of @rounds calls, with the work that they leave behind. */
long clock_whole_cost(void (*work)(void), long rounds);

#endif /* BENCH_CLOCK_H */
