/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_RESIDUE_H
#define _ZIA_RESIDUE_H

#include <linux/dcache.h>

void zia_residue_wipe(struct dentry *dentry);
void zia_residue_watch(struct dentry *dentry);
void zia_residue_sweep(void);
void zia_residue_exit(void);

#endif /* _ZIA_RESIDUE_H */
