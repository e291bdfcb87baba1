/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_WIPE_H
#define _NCR_WIPE_H

#include <linux/cleanup.h>
#include <linux/err.h>
#include <linux/slab.h>

/* __free(wipe) is for memory from kmalloc() that may have held a secret, or an ERR_PTR(). */
DEFINE_FREE(wipe, void *, kfree_sensitive(IS_ERR(_T) ? NULL : _T))

#endif /* _NCR_WIPE_H */
