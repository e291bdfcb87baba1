// SPDX-License-Identifier: GPL-2.0-or-later
#include "tpm.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <tss2/tss2_tcti_device.h>
#include <unistd.h>

#define MAX_TRIES 10

/* A TPM that is busy, or still testing an algorithm, asks for the command again. */
#define RUN(tpm, command, ...) ({						\
	unsigned int tries_ = 0;						\
	TSS2_RC rc_;								\
										\
	do									\
		rc_ = Tss2_Sys_##command((tpm)->sys, __VA_ARGS__);		\
	while (is_passing(rc_) && ++tries_ < MAX_TRIES && !usleep(tries_ * 1000)); \
	tpm_succeeded(tpm, #command, rc_);						\
})

static const TSS2L_SYS_AUTH_COMMAND no_password = { 1, { { .sessionHandle = TPM2_RS_PW } } };

static bool is_passing(TSS2_RC rc)
{
	return rc == TPM2_RC_RETRY || rc == TPM2_RC_YIELDED || rc == TPM2_RC_TESTING;
}

static bool tpm_succeeded(struct tpm *tpm, const char *command, TSS2_RC rc)
{
	bool password = (rc & ~TPM2_RC_N_MASK) == TPM2_RC_BAD_AUTH;

	if (rc)
		snprintf(tpm->error, sizeof(tpm->error), "TPM2_%s failed with %#x%s", command, rc,
			 password ? "; the endorsement hierarchy must have no password" : "");
	return !rc;
}

static bool is_expected(struct tpm *tpm, bool expected, const char *what)
{
	if (!expected)
		snprintf(tpm->error, sizeof(tpm->error), "the TPM has no %s", what);
	return expected;
}

static bool tpm_widen(uint8_t out[COORDINATE_SIZE], const TPM2B_ECC_PARAMETER *number)
{
	if (number->size > COORDINATE_SIZE)
		return false;
	memset(out, 0, COORDINATE_SIZE);
	memcpy(out + COORDINATE_SIZE - number->size, number->buffer, number->size);
	return true;
}

/* Flush @handle afterwards, even after a failure. */
static bool create_primary(struct tpm *tpm, const TPMT_PUBLIC *template, TPM2_HANDLE *handle,
			   struct point *key)
{
	TPM2B_PUBLIC in = { .publicArea = *template }, out = {};
	const TPMS_ECC_POINT *point = &out.publicArea.unique.ecc;

	*handle = 0;
	return RUN(tpm, CreatePrimary, TPM2_RH_ENDORSEMENT, &no_password,
		   &(TPM2B_SENSITIVE_CREATE){}, &in, &(TPM2B_DATA){}, &(TPML_PCR_SELECTION){},
		   handle, &out, &(TPM2B_CREATION_DATA){}, &(TPM2B_DIGEST){},
		   &(TPMT_TK_CREATION){}, &(TPM2B_NAME){}, NULL) &&
	       is_expected(tpm, tpm_widen(key->x, &point->x) && tpm_widen(key->y, &point->y),
			   "P-256");
}

static void tpm_flush(struct tpm *tpm, TPM2_HANDLE handle)
{
	if (handle)
		Tss2_Sys_FlushContext(tpm->sys, handle);
}

static bool tpm_attach(struct tpm *tpm, const char *device)
{
	size_t tcti_size = 0, sys_size = Tss2_Sys_GetContextSize(0);
	TSS2_ABI_VERSION abi = TSS2_ABI_VERSION_CURRENT;
	TSS2_TCTI_CONTEXT *tcti;

	if (access(device, R_OK | W_OK) || Tss2_Tcti_Device_Init(NULL, &tcti_size, NULL))
		return false;
	tcti = calloc(1, tcti_size);
	if (!tcti || Tss2_Tcti_Device_Init(tcti, &tcti_size, device)) {
		free(tcti);
		return false;
	}
	tpm->tcti = tcti;
	tpm->sys = calloc(1, sys_size);
	return tpm->sys && !Tss2_Sys_Initialize(tpm->sys, sys_size, tcti, &abi);
}

bool tpm_open(struct tpm *tpm, const char *device)
{
	*tpm = (struct tpm){};
	if (!tpm_attach(tpm, device))
		snprintf(tpm->error, sizeof(tpm->error), "cannot open the TPM 2.0 at %s: %m",
			 device);
	else if (create_primary(tpm, &attestation_template, &tpm->attestation_key,
				&tpm->attestation))
		return true;
	tpm_close(tpm);
	return false;
}

void tpm_close(struct tpm *tpm)
{
	tpm_flush(tpm, tpm->attestation_key);
	if (tpm->tcti)
		Tss2_Tcti_Finalize(tpm->tcti);
	free(tpm->tcti);
	free(tpm->sys);
	tpm->attestation_key = 0;
	tpm->tcti = NULL;
	tpm->sys = NULL;
}

bool tpm_endorsement_key(struct tpm *tpm, struct point *key)
{
	TPM2_HANDLE handle;
	bool made = create_primary(tpm, &endorsement_template, &handle, key);

	tpm_flush(tpm, handle);
	return made;
}

/* Meets the endorsement key's policy. */
static bool start_policy(struct tpm *tpm, TPM2_HANDLE *session)
{
	TPM2B_NONCE nonce = { .size = DIGEST_SIZE };

	randombytes_buf(nonce.buffer, nonce.size);
	return RUN(tpm, StartAuthSession, TPM2_RH_NULL, TPM2_RH_NULL, NULL, &nonce,
		   &(TPM2B_ENCRYPTED_SECRET){}, TPM2_SE_POLICY,
		   &(TPMT_SYM_DEF){ .algorithm = TPM2_ALG_NULL }, TPM2_ALG_SHA256, session,
		   &(TPM2B_NONCE){}, NULL) &&
	       RUN(tpm, PolicySecret, TPM2_RH_ENDORSEMENT, *session, &no_password,
		   &(TPM2B_NONCE){}, &(TPM2B_DIGEST){}, &(TPM2B_NONCE){}, 0, &(TPM2B_TIMEOUT){},
		   &(TPMT_TK_AUTH){}, NULL);
}

static void put_tpm2b(struct writer *out, const uint8_t *data, uint8_t len)
{
	put_u8(out, 0);
	put_u8(out, len);
	put_bytes(out, data, len);
}

static void encode_credential(TPM2B_ID_OBJECT *blob, TPM2B_ENCRYPTED_SECRET *seed,
			      const struct credential *credential)
{
	struct writer out = WRITER(blob->credential, sizeof(blob->credential));

	put_tpm2b(&out, credential->mac, sizeof(credential->mac));
	put_bytes(&out, credential->encrypted, sizeof(credential->encrypted));
	blob->size = out.len;

	out = WRITER(seed->secret, sizeof(seed->secret));
	put_tpm2b(&out, credential->ephemeral.x, COORDINATE_SIZE);
	put_tpm2b(&out, credential->ephemeral.y, COORDINATE_SIZE);
	seed->size = out.len;
}

bool tpm_activate(struct tpm *tpm, const struct credential *credential,
		  uint8_t secret[CREDENTIAL_SECRET_SIZE])
{
	TSS2L_SYS_AUTH_COMMAND auths = { 2, {
		{ .sessionHandle = TPM2_RS_PW },
		{ .sessionAttributes = TPMA_SESSION_CONTINUESESSION },
	} };
	TPM2_HANDLE endorsement, *session = &auths.auths[1].sessionHandle;
	TPM2B_ENCRYPTED_SECRET seed;
	TPM2B_DIGEST found = {};
	TPM2B_ID_OBJECT blob;
	struct point key;
	bool done;

	encode_credential(&blob, &seed, credential);
	done = create_primary(tpm, &endorsement_template, &endorsement, &key) &&
	       start_policy(tpm, session) &&
	       RUN(tpm, ActivateCredential, tpm->attestation_key, endorsement, &auths, &blob, &seed,
		   &found, NULL);
	tpm_flush(tpm, *session);
	tpm_flush(tpm, endorsement);
	memcpy(secret, found.buffer, CREDENTIAL_SECRET_SIZE);
	sodium_memzero(&found, sizeof(found));
	return done;
}

bool tpm_read_boot_pcrs(struct tpm *tpm, struct boot_pcrs *pcrs)
{
	for (unsigned int i = 0; i < BOOT_PCRS; i++) {
		TPML_PCR_SELECTION one = { 1, { { .hash = TPM2_ALG_SHA256, .sizeofSelect = 3 } } };
		TPML_DIGEST values = {};

		one.pcrSelections->pcrSelect[i / 8] = 1 << i % 8;
		if (!RUN(tpm, PCR_Read, NULL, &one, &(UINT32){ 0 }, &(TPML_PCR_SELECTION){},
			 &values, NULL) ||
		    !is_expected(tpm, values.count == 1 && values.digests->size == DIGEST_SIZE,
				 "SHA-256 PCRs; turn them on in the firmware's settings"))
			return false;
		memcpy(pcrs->value[i], values.digests->buffer, DIGEST_SIZE);
	}
	return true;
}

bool tpm_quote(struct tpm *tpm, const uint8_t qualifier[DIGEST_SIZE], struct writer *out)
{
	TPM2B_DATA data = { .size = DIGEST_SIZE };
	TPMT_SIGNATURE signature = {};
	const TPMS_SIGNATURE_ECC *ecdsa = &signature.signature.ecdsa;
	TPM2B_ATTEST attested = {};
	struct point numbers;

	memcpy(data.buffer, qualifier, DIGEST_SIZE);
	if (!RUN(tpm, Quote, tpm->attestation_key, &no_password, &data,
		 &(TPMT_SIG_SCHEME){ .scheme = TPM2_ALG_NULL }, &quoted_pcrs, &attested, &signature,
		 NULL) ||
	    !is_expected(tpm, tpm_widen(numbers.x, &ecdsa->signatureR) &&
			      tpm_widen(numbers.y, &ecdsa->signatureS), "P-256"))
		return false;
	put_bytes(out, &numbers, sizeof(numbers));
	put_bytes(out, attested.attestationData, attested.size);
	return true;
}
