/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TOKEN_POWER_H
#define _NCR_TOKEN_POWER_H

#include <linux/types.h>

bool ncr_power_is_suspending(void);
int ncr_power_init(void);
void ncr_power_exit(void);

#endif /* _NCR_TOKEN_POWER_H */
