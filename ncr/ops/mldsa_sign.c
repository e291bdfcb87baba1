// SPDX-License-Identifier: GPL-2.0-only
/* ML-DSA signatures. What is signed is mu, which the caller or the session has hashed. */

#include <linux/slab.h>

#include "backend/backend.h"
#include "key/key.h"
#include "ops.h"
#include "signature.h"

static_assert(NCR_MLDSA_MU_SIZE <= NCR_MAX_DIGEST_SIZE);

static int mldsa_setup(struct ncr_signature *sig, struct ncr_request *req)
{
	struct ncr_bytes context = ncr_attr_bytes(&req->attrs, NCR_ATTR_LABEL);
	const struct ncr_lattice *set = sig->key->type->lattice;

	sig->len = set->output_size;
	if (context.len > NCR_MAX_ML_DSA_CONTEXT)
		return ncr_fail(req, -EINVAL, "ML-DSA's context has at most %u bytes, not %zu",
				NCR_MAX_ML_DSA_CONTEXT, context.len);
	if (ncr_attr_u32(&req->attrs, NCR_ATTR_PREHASHED, 0)) {
		sig->digest_name = "mu";
		sig->digest_size = NCR_MLDSA_MU_SIZE;
		if (context.len)
			return ncr_fail(req, -EINVAL, "the context is a part of mu already");
		return 0;
	}

	sig->mu = kmalloc(sizeof(*sig->mu), GFP_KERNEL_ACCOUNT);
	if (!sig->mu)
		return -ENOMEM;
	ncr_mldsa_mu_begin(sig->mu, set, ncr_key_part(sig->key, NCR_ATTR_PUBLIC), context.data,
			   context.len);
	return 0;
}

static int mldsa_sign(const struct ncr_signature *sig, struct ncr_bytes mu, u8 *value)
{
	return ncr_mldsa_sign(sig->key->type->lattice, sig->key->expanded, mu.data, value);
}

static int mldsa_verify(const struct ncr_signature *sig, struct ncr_bytes mu, const u8 *value)
{
	return ncr_mldsa_verify(sig->key->type->lattice, ncr_key_part(sig->key, NCR_ATTR_PUBLIC),
				mu.data, value);
}

const struct ncr_signer ncr_mldsa_signer = { mldsa_setup, mldsa_sign, mldsa_verify };
