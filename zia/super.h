/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_SUPER_H
#define _ZIA_SUPER_H

#include <linux/fs.h>

int zia_super_module_init(void);
void zia_super_module_exit(void);

extern const struct super_operations zia_super_operations;

#endif /* _ZIA_SUPER_H */
