/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The delay after wrong PINs. A restart begins it again, so no clock can shorten it. */
#ifndef TOKEN_GUESSES_H
#define TOKEN_GUESSES_H

#include <stdint.h>

void guesses_load(void);
uint32_t guesses_wrong(void);
/* Seconds until the next guess is allowed. */
uint32_t guesses_wait(void);
/* Counts a guess as wrong, on disk, before it is tried. It must not be if this fails. */
int guesses_spend(void);
void guesses_forgive(void);

#endif /* TOKEN_GUESSES_H */
