/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef NCRTOOL_TABLE_H
#define NCRTOOL_TABLE_H

#include <stddef.h>

/*
 * Prints @rows of @columns cells in line, headings first. A NULL cell shows as "-", and columns at
 * the end that have no other are left out.
 */
void table_print(const char *const *cells, size_t rows, size_t columns);

#endif /* NCRTOOL_TABLE_H */
