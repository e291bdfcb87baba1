/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Codes that people write down. Each has 150 random bits, so there is no need to stretch it. */
#ifndef COMMON_RECOVERY_CODE_H
#define COMMON_RECOVERY_CODE_H

/* In groups, with hyphens between them. */
const char *recovery_code_new(void);
/* Leaves out what only groups the characters, and mends those that look alike. */
const char *recovery_code_clean(const char *typed);

#endif /* COMMON_RECOVERY_CODE_H */
