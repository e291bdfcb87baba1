/* SPDX-License-Identifier: GPL-2.0-or-later */
/* OpenSSH's key derivation. No C library in Debian exports it. */
#ifndef NCRTOOL_KEYFILE_BCRYPT_H
#define NCRTOOL_KEYFILE_BCRYPT_H

#include "common/bytes.h"

void bcrypt_pbkdf(struct bytes password, struct bytes salt, uint32_t rounds, uint8_t *out,
		  size_t len);

#endif /* NCRTOOL_KEYFILE_BCRYPT_H */
