/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_SELFTEST_H
#define _NCR_SELFTEST_H

/* -ELIBBAD, and a line in the log, if an algorithm gives a wrong answer. */
int ncr_selftest(void);

#endif /* _NCR_SELFTEST_H */
