/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIB_NUMBER_H
#define LIB_NUMBER_H

#include <ncr/ncr.h>
#include <tommath.h>

/* Writes @number big-endian, padded to @len bytes. */
mp_err number_write(const mp_int *number, uint8_t *out, size_t len);
mp_err number_get(const struct ncr_params *params, enum ncr_attr attr, mp_int *number);
mp_err number_set(struct ncr_params *params, enum ncr_attr attr, const mp_int *number);

#endif /* LIB_NUMBER_H */
