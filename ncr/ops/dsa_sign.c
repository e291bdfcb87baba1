// SPDX-License-Identifier: GPL-2.0-only
/* DSA and its descendants, ECDSA and Ed25519. They need no padding. */

#include "key/key.h"
#include "key/types/dsa.h"
#include "ops.h"
#include "signature.h"

static const u8 *secret_part(const struct ncr_signature *sig)
{
	return ncr_key_part(sig->key, NCR_ATTR_SECRET);
}

static const u8 *public_part(const struct ncr_signature *sig)
{
	return ncr_key_part(sig->key, NCR_ATTR_PUBLIC);
}

static int ecdsa_setup(struct ncr_signature *sig, struct ncr_request *req)
{
	sig->len = 2 * ncr_key_size(sig->key);
	sig->max_input = NCR_MAX_VALUE;
	return 0;
}

static int ecdsa_sign(const struct ncr_signature *sig, struct ncr_bytes text, u8 *value)
{
	return ncr_ecdsa_sign(ncr_key_size(sig->key), secret_part(sig), text.data, text.len, value);
}

static int ecdsa_verify(const struct ncr_signature *sig, struct ncr_bytes text, const u8 *value)
{
	return ncr_ecdsa_verify(ncr_key_size(sig->key), public_part(sig) + 1, text.data, text.len,
				value);
}

const struct ncr_signer ncr_ecdsa_signer = { ecdsa_setup, ecdsa_sign, ecdsa_verify };

static int dsa_setup(struct ncr_signature *sig, struct ncr_request *req)
{
	sig->len = 2 * ncr_dsa_group_of(sig->key).q_size;
	sig->max_input = NCR_MAX_VALUE;
	return 0;
}

static int dsa_sign(const struct ncr_signature *sig, struct ncr_bytes text, u8 *value)
{
	struct ncr_dsa_group group = ncr_dsa_group_of(sig->key);

	return ncr_dsa_sign(&group, secret_part(sig), text.data, text.len, value);
}

static int dsa_verify(const struct ncr_signature *sig, struct ncr_bytes text, const u8 *value)
{
	struct ncr_dsa_group group = ncr_dsa_group_of(sig->key);

	return ncr_dsa_verify(&group, public_part(sig), text.data, text.len, value);
}

const struct ncr_signer ncr_dsa_signer = { dsa_setup, dsa_sign, dsa_verify };

static int ed25519_setup(struct ncr_signature *sig, struct ncr_request *req)
{
	sig->len = NCR_ED25519_SIG_SIZE;
	return 0;
}

static int ed25519_sign(const struct ncr_signature *sig, struct ncr_bytes text, u8 *value)
{
	return ncr_ed25519_sign(secret_part(sig), public_part(sig), text.data, text.len, value);
}

static int ed25519_verify(const struct ncr_signature *sig, struct ncr_bytes text, const u8 *value)
{
	return ncr_ed25519_verify(public_part(sig), text.data, text.len, value);
}

const struct ncr_signer ncr_ed25519_signer = { ed25519_setup, ed25519_sign, ed25519_verify };
