/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_COMMANDS_H
#define _NCR_COMMANDS_H

#include <linux/ncr.h>

struct ncr_file;

long ncr_command_run(struct ncr_file *file, unsigned int number,
		     const struct ncr_call __user *call);

#endif /* _NCR_COMMANDS_H */
