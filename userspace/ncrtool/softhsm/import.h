/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef NCRTOOL_SOFTHSM_IMPORT_H
#define NCRTOOL_SOFTHSM_IMPORT_H

void cmd_token_import(void);

#endif /* NCRTOOL_SOFTHSM_IMPORT_H */
