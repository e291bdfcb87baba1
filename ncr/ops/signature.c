// SPDX-License-Identifier: GPL-2.0-only
/* Signing and verifying: what every scheme shares. */

#include <linux/slab.h>

#include "algorithm.h"
#include "backend/backend.h"
#include "base/pages.h"
#include "base/settings.h"
#include "gate/gate.h"
#include "key/access.h"
#include "method.h"
#include "ops.h"
#include "signature.h"

static int choose_hash(struct ncr_signature *sig, struct ncr_request *req)
{
	const struct ncr_hash_type *hash = ncr_hash_find(req, NCR_ATTR_HASH);
	struct shash_desc *desc;

	if (IS_ERR(hash))
		return PTR_ERR(hash);
	if (hash->collides && ncr_settings_check_legacy(req, "signing with SHA-1"))
		return -ENOPROTOOPT;
	sig->hash = hash;
	if (ncr_attr_u32(&req->attrs, NCR_ATTR_PREHASHED, 0)) {
		sig->digest_name = hash->name;
		sig->digest_size = hash->size;
		return 0;
	}

	desc = ncr_hash_start(ncr_hash_tfm(hash));
	if (IS_ERR(desc))
		return PTR_ERR(desc);
	sig->desc = desc;
	return 0;
}

static int signature_init(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_signature *sig = ncr_session_state(session);
	u64 present = req->attrs.present, taken = session->alg->optional;
	int err = 0;

	sig->signer = session->alg->signer;
	sig->key = session->key;
	if ((taken & ATTR(HASH)) && (present & (ATTR(HASH) | ATTR(PREHASHED))))
		err = ncr_attrs_expect(req, present, ATTR(HASH), U64_MAX) ?: choose_hash(sig, req);
	return err ?: sig->signer->setup(sig, req);
}

static size_t input_limit(const struct ncr_signature *sig)
{
	return sig->digest_size ?: sig->max_input ?: READ_ONCE(ncr_settings.max_input);
}

static int check_input(struct ncr_session *session, struct ncr_request *req, bool final)
{
	struct ncr_signature *sig = ncr_session_state(session);
	size_t total = session->held.len + req->in.len, limit = input_limit(sig);

	if (sig->digest_size && (total > limit || (final && total < limit)))
		return ncr_fail(req, -EMSGSIZE, "a %s digest has %zu bytes, not %zu",
				sig->digest_name, limit, total);
	if (!sig->digest_size && sig->max_input &&
	    (total > limit || (final && !total && !sig->may_be_empty)))
		return ncr_fail(req, -EMSGSIZE, "the input must have %d to %zu bytes, not %zu",
				!sig->may_be_empty, limit, total);
	return ncr_held_check_limit(&session->held, req, limit);
}

static ssize_t signature_measure(struct ncr_session *session, struct ncr_request *req, bool final)
{
	struct ncr_signature *sig = ncr_session_state(session);
	int err = sig->desc || sig->mu ? 0 : check_input(session, req, final);

	return err ?: (final && session->op == NCR_OP_SIGN ? sig->len : 0);
}

static int absorb_into_mu(void *mu, struct scatterlist *sg, size_t len)
{
	struct sg_mapping_iter iter;

	sg_miter_start(&iter, sg, sg_nents(sg), SG_MITER_FROM_SG);
	while (sg_miter_next(&iter))
		ncr_sponge_absorb(mu, iter.addr, iter.length);
	sg_miter_stop(&iter);
	return 0;
}

/*
 * What a scheme sees is always our own copy. Ed25519 reads its message twice,
 * and two signatures over a message that changed in between reveal the key.
 */
static int signature_update(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_signature *sig = ncr_session_state(session);

	if (sig->desc)
		return ncr_hash_absorb(sig->desc, req->in);
	if (sig->mu)
		return ncr_pages_read(req->in, absorb_into_mu, sig->mu);
	return ncr_held_append(&session->held, req, input_limit(sig));
}

static int sign_inside_gate(const struct ncr_signature *sig, struct ncr_bytes text, u8 *value)
{
	struct ncr_signature inside = *sig;
	int err;

	inside.key = ncr_gate_enter(sig->key);
	if (IS_ERR(inside.key))
		return PTR_ERR(inside.key);
	err = sig->signer->sign(&inside, text, value);
	ncr_gate_leave(sig->key);
	return err;
}

static int finish_sign(struct ncr_signature *sig, struct ncr_request *req, struct ncr_bytes text)
{
	u8 *value = kmalloc(sig->len, GFP_KERNEL);
	int err;

	if (!value)
		return -ENOMEM;
	err = ncr_gate_explain(req, sign_inside_gate(sig, text, value)) ?:
	      ncr_request_write(req, value, sig->len);
	kfree_sensitive(value);
	return err;
}

static int finish_verify(struct ncr_signature *sig, struct ncr_request *req, struct ncr_bytes text)
{
	struct ncr_bytes value = ncr_attr_bytes(&req->attrs, NCR_ATTR_SIGNATURE);
	int err = value.len == sig->len ? sig->signer->verify(sig, text, value.data) :
					  -EKEYREJECTED;

	return err == -EKEYREJECTED ? ncr_fail(req, err, "the signature is wrong") : err;
}

static int signature_final(struct ncr_session *session, struct ncr_request *req)
{
	struct ncr_bytes text = { session->held.data, session->held.len };
	struct ncr_signature *sig = ncr_session_state(session);
	u8 digest[NCR_MAX_DIGEST_SIZE];
	int err;

	if (sig->desc) {
		err = crypto_shash_final(sig->desc, digest);
		if (err)
			return err;
		text = (struct ncr_bytes){ digest, sig->hash->size };
	} else if (sig->mu) {
		ncr_mldsa_mu_end(sig->mu, digest);
		text = (struct ncr_bytes){ digest, NCR_MLDSA_MU_SIZE };
	}
	if (session->op == NCR_OP_SIGN)
		return finish_sign(sig, req, text);
	return finish_verify(sig, req, text);
}

static void signature_release(struct ncr_session *session)
{
	struct ncr_signature *sig = ncr_session_state(session);

	kfree_sensitive(sig->desc);
	kfree_sensitive(sig->mu);
}

const struct ncr_method ncr_signature_method = {
	.operations = NCR_OPS_SIGN,
	.state_size = sizeof(struct ncr_signature),
	.init = signature_init,
	.measure = signature_measure,
	.update = signature_update,
	.final = signature_final,
	.release = signature_release,
};
