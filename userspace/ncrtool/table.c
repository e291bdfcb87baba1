// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <sys/param.h>
#include <uniwidth.h>

#include "common/memory.h"
#include "table.h"

/* One long name should not push every other row off the screen. */
#define MAX_COLUMN 40

static int width_of(const char *cell)
{
	return u8_strwidth((const uint8_t *)cell, "UTF-8");
}

void table_print(const char *const *cells, size_t rows, size_t columns)
{
	int *widths = xalloc(columns * sizeof(*widths));
	size_t last = 0;

	for (size_t row = 0; row < rows; row++) {
		for (size_t i = 0; i < columns; i++) {
			const char *cell = cells[row * columns + i];

			widths[i] = MAX(widths[i], MIN(width_of(cell ?: "-"), MAX_COLUMN));
			if (row && cell)
				last = MAX(last, i);
		}
	}
	for (size_t row = 0; row < rows; row++, cells += columns) {
		for (size_t i = 0; i < last; i++) {
			const char *cell = cells[i] ?: "-";

			printf("%s%*s", cell, 2 + MAX(widths[i] - width_of(cell), 0), "");
		}
		puts(cells[last] ?: "-");
	}
}
