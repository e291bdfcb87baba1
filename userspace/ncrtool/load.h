/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads key files, with their passwords. */
#ifndef NCRTOOL_LOAD_H
#define NCRTOOL_LOAD_H

#include "keyfile/keyfile.h"

/* Once in a run: the result is wiped at exit. */
const struct keyfile *load_keyfile(const char *path);
/* Whether that file needed one. */
bool load_used_password(void);
/* The one public key in a file, or in its certificate. */
const struct ncr_params *load_public_key(const char *path);
/* A bare secret key, in the --format given. Without one, @bits may tell, unless it is zero. */
struct bytes load_secret(const char *path, uint32_t bits);

#endif /* NCRTOOL_LOAD_H */
