/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernels that are installed. */
#ifndef NCRTOOL_BOOT_H
#define NCRTOOL_BOOT_H

/* Their releases, from the newest, and then NULL. */
const char **boot_kernels(void);
/* The one that the boot loader will start, or NULL if none is installed. */
const char *boot_next_kernel(void);

#endif /* NCRTOOL_BOOT_H */
