/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A file of master keys that is sealed to the TPM. It is encrypted under a hash of its recovery
 * code, and the TPM guards that hash, so rewriting it needs no code. These die when they fail.
 */
#ifndef NCRTOOL_MASTERTPM_H
#define NCRTOOL_MASTERTPM_H

#include <sodium.h>

#include "common/bytes.h"

struct tpm_seal {
	uint8_t key[crypto_secretbox_KEYBYTES];
	struct bytes credential;	/* @key, as systemd-creds encrypts it */
	bool is_renewed;		/* the code was needed, and the TPM now has the key again */
};

/* Sets @code, for its owner to write down. */
struct tpm_seal *tpm_seal_new(const char **code);
bool tpm_is_sealed(const char *text);
/* Replaces the file's @text by what it holds. If the TPM refuses, this takes the recovery code. */
struct tpm_seal *tpm_open(char **text, const char *path);
struct bytes tpm_close(const struct tpm_seal *seal, struct bytes plain);

#endif /* NCRTOOL_MASTERTPM_H */
