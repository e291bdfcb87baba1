/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How hard a password is to guess. */
#ifndef COMMON_STRENGTH_H
#define COMMON_STRENGTH_H

/* An estimate of log2 of the guesses needed, by someone who knows common words and patterns. */
double strength_in_bits(const char *password);

#endif /* COMMON_STRENGTH_H */
