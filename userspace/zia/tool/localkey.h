/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keys of purpose directory, which stand in for a token. A stored one has its KEK id as its id.
 * These functions die when they fail.
 */
#ifndef ZIA_LOCALKEY_H
#define ZIA_LOCALKEY_H

#include "common/bytes.h"

#define LOCAL_KEY_SIZE 32

/* Each returns a handle in kernel(). */
int localkey_generate(void);
int localkey_load(const char *name);

/* The name of the stored key that has this KEK id, or NULL. */
const char *localkey_name(const uint8_t *kek_id);
/* The key in a backup file. */
const uint8_t *localkey_read_backup(const char *path);

#endif /* ZIA_LOCALKEY_H */
