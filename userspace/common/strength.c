// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistr.h>
#include <zxcvbn.h>

#include "memory.h"
#include "strength.h"

/* The estimate's time grows steeply with the length. */
#define JUDGED	100
#define LETTERS	26

double strength_in_bits(const char *password)
{
	const uint8_t *rest = (const uint8_t *)password;
	size_t left = strlen(password);
	char *ascii = xalloc(JUDGED);

	/* zxcvbn takes each byte beyond ASCII for a random one, so it gets a letter instead. */
	for (size_t i = 0; left && i < JUDGED; i++) {
		ucs4_t c;
		int len = u8_mbtouc(&c, rest, left);

		ascii[i] = (char)(c < 0x80 ? c : 'a' + c % LETTERS);
		rest += len;
		left -= len;
	}
	return ZxcvbnMatch(ascii, NULL, NULL);
}
