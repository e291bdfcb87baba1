// SPDX-License-Identifier: LGPL-2.1-or-later
#include <inttypes.h>
#include <stdio.h>

#include "ber.h"

#define LONG_TAG	0x1f
#define LONG_LENGTH	0x80
#define MORE_DIGITS	0x80

bool ber_read_head(struct ber_head *head, const uint8_t *data, size_t len)
{
	if (len < 2 || (data[0] & LONG_TAG) == LONG_TAG)
		return false;
	*head = (struct ber_head){ .tag = data[0], .size = 2, .len = data[1], .is_der = true };
	if (data[1] & LONG_LENGTH) {
		head->size += data[1] - LONG_LENGTH;
		if (head->size > len || head->size > 2 + sizeof(uint32_t))
			return false;
		head->len = 0;
		for (size_t i = 2; i < head->size; i++)
			head->len = head->len << 8 | data[i];
		head->is_indefinite = data[1] == LONG_LENGTH;
		head->is_der = head->len >= LONG_LENGTH && data[2];
	}
	if (head->is_indefinite)
		return head->tag & ASN1_CONSTRUCTED;
	return head->len <= len - head->size;
}

bool ber_print_oid(char dotted[OID_TEXT_SIZE], const uint8_t *data, size_t len)
{
	size_t used = 0, arcs = 1;
	bool fits = true;
	uint64_t arc = 0;

	if (!len || data[len - 1] & MORE_DIGITS)
		return false;
	for (size_t i = 0; i < len && fits; i++) {
		if (!arc && data[i] == MORE_DIGITS)
			return false;
		fits = arc <= UINT64_MAX >> 7 && arcs < OID_MAX_ARCS;
		arc = arc << 7 | (data[i] & ~MORE_DIGITS);
		if (!fits || data[i] & MORE_DIGITS)
			continue;
		/* The first number holds two arcs. */
		if (!used) {
			uint64_t top = arc < 80 ? arc / 40 : 2;

			used = snprintf(dotted, OID_TEXT_SIZE, "%" PRIu64, top);
			arc -= 40 * top;
		}
		used += snprintf(dotted + used, OID_TEXT_SIZE - used, ".%" PRIu64, arc);
		arcs++;
		arc = 0;
	}
	if (!fits)
		snprintf(dotted, OID_TEXT_SIZE, OID_TOO_LARGE);
	return true;
}
