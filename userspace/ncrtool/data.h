/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Private data objects that are stored in the clear. */
#ifndef NCRTOOL_DATA_H
#define NCRTOOL_DATA_H

/* Seals those in the store that this process writes to. A failure is only noted. */
void seal_stored_data(void);

#endif /* NCRTOOL_DATA_H */
