/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times, and how people read and write them. */
#ifndef COMMON_CLOCK_H
#define COMMON_CLOCK_H

#include <stdint.h>

#define MINUTE	60U
#define HOUR	(60 * MINUTE)
#define DAY	(24 * HOUR)

/* Milliseconds on a clock that counts suspend, and that nobody can set. */
uint64_t now_ms(void);
/* What is left until @deadline, as a timeout for poll(). */
int ms_until(uint64_t deadline);

/* From seconds since 1970, in local time. */
const char *date_text(uint64_t seconds);
/* The second at which a day such as 2031-12-31 is over, in UTC. Zero if it is no day. */
uint64_t day_end(const char *text);
const char *day_text(uint64_t end);
/* Rounded up, such as "3 minutes". */
const char *duration_text(uint64_t seconds);
/* In seconds, from text or an option such as 90s, 15m, 12h or 30d. */
uint32_t duration_parse(const char *text, uint32_t max);
uint32_t option_duration(unsigned int which, uint32_t max, uint32_t fallback);

#endif /* COMMON_CLOCK_H */
