/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parsers' targets. Each takes one input, and returns whether the product accepted it. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool fuzz_answers(const uint8_t *data, size_t len);
bool fuzz_attest(const uint8_t *data, size_t len);
bool fuzz_certificate(const uint8_t *data, size_t len);
bool fuzz_client(const uint8_t *data, size_t len);
bool fuzz_criteria(const uint8_t *data, size_t len);
bool fuzz_domain(const uint8_t *data, size_t len);
bool fuzz_enrolled(const uint8_t *data, size_t len);
bool fuzz_keyfile(const uint8_t *data, size_t len);
bool fuzz_log(const uint8_t *data, size_t len);
bool fuzz_policy(const uint8_t *data, size_t len);
bool fuzz_roster(const uint8_t *data, size_t len);
bool fuzz_saved_policy(const uint8_t *data, size_t len);
bool fuzz_softhsm(const uint8_t *data, size_t len);
bool fuzz_store(const uint8_t *data, size_t len);
bool fuzz_token(const uint8_t *data, size_t len);

/* From now on it is a finding if the product calls die() before this input is done. */
void forbid_exit(void);
/* Writes a file in the current directory, which is a scratch one. Returns @name. */
const char *scratch_file(const char *name, const void *data, size_t len);

#endif /* FUZZ_TARGET_H */
