// SPDX-License-Identifier: LGPL-2.1-or-later
/* Between attributes and libtommath's numbers, with no copy left behind. */
#include <string.h>

#include "number.h"

mp_err number_write(const mp_int *number, uint8_t *out, size_t len)
{
	if (mp_ubin_size(number) > len)
		return MP_BUF;
	memset(out, 0, len);
	for (int bit = 0; bit < mp_count_bits(number); bit++) {
		mp_digit digit = number->dp[bit / MP_DIGIT_BIT];

		out[len - 1 - bit / 8] |= (digit >> bit % MP_DIGIT_BIT & 1) << bit % 8;
	}
	return MP_OKAY;
}

mp_err number_get(const struct ncr_params *params, enum ncr_attr attr, mp_int *number)
{
	size_t len;
	const uint8_t *bytes = ncr_params_get(params, attr, &len);

	return len > NCR_MAX_VALUE ? MP_BUF : mp_from_ubin(number, bytes, len);
}

mp_err number_set(struct ncr_params *params, enum ncr_attr attr, const mp_int *number)
{
	uint8_t bytes[NCR_MAX_VALUE];
	size_t len = mp_ubin_size(number);
	mp_err err = len > sizeof(bytes) ? MP_BUF : number_write(number, bytes, len);

	if (!err)
		ncr_params_set(params, attr, bytes, len);
	explicit_bzero(bytes, sizeof(bytes));
	return err;
}
