// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "text.h"

char *text_new(const char *format, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, format);
	len = vsnprintf(NULL, 0, format, args);
	va_end(args);
	text = len < 0 ? NULL : malloc(len + 1UL);
	if (!text)
		return NULL;
	va_start(args, format);
	(void)vsnprintf(text, len + 1UL, format, args);
	va_end(args);
	return text;
}
