// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <sodium.h>

#include "memory.h"
#include "recovery-code.h"

/* Crockford's base 32. */
#define ALPHABET	"0123456789ABCDEFGHJKMNPQRSTVWXYZ"
#define LENGTH		30
#define GROUP		5

const char *recovery_code_new(void)
{
	char *code = xalloc(2UL * LENGTH), *out = code;

	for (int i = 0; i < LENGTH; i++) {
		if (i && !(i % GROUP))
			*out++ = '-';
		*out++ = ALPHABET[randombytes_uniform(strlen(ALPHABET))];
	}
	return code;
}

const char *recovery_code_clean(const char *typed)
{
	char *code = xalloc(strlen(typed)), *out = code;

	for (; *typed; typed++) {
		char c = toupper((unsigned char)*typed);

		if (isalnum((unsigned char)c))
			*out++ = c == 'O' ? '0' : c == 'I' || c == 'L' ? '1' : c;
	}
	return code;
}
