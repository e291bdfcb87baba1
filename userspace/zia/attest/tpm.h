/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host's TPM. A function that returns false has said why in @error. */
#ifndef ATTEST_TPM_H
#define ATTEST_TPM_H

#include <tss2/tss2_sys.h>

#include "credential.h"
#include "quote.h"

#define TPM_DEVICE "/dev/tpmrm0"

struct tpm {
	TSS2_TCTI_CONTEXT *tcti;
	TSS2_SYS_CONTEXT *sys;		/* NULL while it is closed */
	TPM2_HANDLE attestation_key;
	struct point attestation;
	char error[256];
};

/* Also loads the attestation key. */
bool tpm_open(struct tpm *tpm, const char *device);
/* Harmless if it is closed, or all zeros. */
void tpm_close(struct tpm *tpm);

bool tpm_endorsement_key(struct tpm *tpm, struct point *key);
bool tpm_activate(struct tpm *tpm, const struct credential *credential,
		  uint8_t secret[CREDENTIAL_SECRET_SIZE]);
bool tpm_read_boot_pcrs(struct tpm *tpm, struct boot_pcrs *pcrs);
/* Writes the signature, then what was signed. */
bool tpm_quote(struct tpm *tpm, const uint8_t qualifier[DIGEST_SIZE], struct writer *out);

#endif /* ATTEST_TPM_H */
