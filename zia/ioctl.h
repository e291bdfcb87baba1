/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_IOCTL_H
#define _ZIA_IOCTL_H

#include <linux/fs.h>

extern const struct file_operations zia_dir_operations;

#endif /* _ZIA_IOCTL_H */
