// SPDX-License-Identifier: GPL-2.0-only
/* Making a key from a key. */

#include "base/request.h"
#include "base/wipe.h"
#include "calls.h"
#include "file.h"
#include "gate/gate.h"
#include "key/handle.h"
#include "key/key.h"
#include "key/tally.h"
#include "ops/algorithm.h"
#include "ops/deriver.h"

/* The length asked for, or zero for whatever the algorithm gives. */
static ssize_t wanted_len(struct ncr_request *req, const struct ncr_key_type *type)
{
	u32 bits = ncr_attr_u32(&req->attrs, NCR_ATTR_BITS, type->bits);

	if (ncr_key_type_is_pair(type))
		return ncr_fail(req, -EMEDIUMTYPE, "only a secret key can be derived");
	if (ncr_key_type_id(type) == NCR_TYPE_GENERIC && !(req->attrs.present & ATTR(BITS)))
		return 0;
	/* A key cut to a few bytes could be guessed, and then a longer cut, and so on. */
	if (bits < NCR_MIN_SECRET_BITS)
		return ncr_fail(req, -ENOPKG, "a derived key has at least %u bits",
				NCR_MIN_SECRET_BITS);
	return ncr_key_type_check_bits(req, type, bits) ?: (ssize_t)(bits / 8);
}

static ssize_t derive_inside_gate(struct ncr_request *req, const struct ncr_deriver *deriver,
				  const struct ncr_key *parent, size_t len, u8 *value)
{
	const struct ncr_key *inside;
	ssize_t made;

	if (deriver->use == NCR_KEY_ENCAPSULATE)
		return deriver->derive(req, parent, len, value);
	inside = ncr_gate_enter(parent);
	if (IS_ERR(inside))
		return ncr_gate_explain(req, PTR_ERR(inside));
	made = deriver->derive(req, inside, len, value);
	ncr_gate_leave(parent);
	return made;
}

static int derive_value(struct ncr_request *req, const struct ncr_deriver *deriver,
			struct ncr_key *parent, struct ncr_key *key)
{
	u8 *value __free(wipe) = kmalloc(NCR_MAX_VALUE, GFP_KERNEL);
	ssize_t len = wanted_len(req, key->type), made;

	if (len < 0)
		return len;
	if (!value)
		return -ENOMEM;

	made = derive_inside_gate(req, deriver, parent, len, value);
	if (made < 0)
		return made;
	if (made < len)
		return ncr_fail(req, -EMSGSIZE, "this derivation gives only %zd bits", 8 * made);
	len = len ?: made;

	ncr_policy_inherit_history(&key->policy, parent->policy.flags);
	return (deriver->confine ? deriver->confine(req, parent, &key->policy) : 0) ?:
	       ncr_key_set_secret(req, key, value + made - len, len);
}

long ncr_call_derive(struct ncr_request *req)
{
	const struct ncr_algorithm_type *alg = ncr_algorithm_find(req);
	struct ncr_key *parent, *key;
	int err;

	if (IS_ERR(alg))
		return PTR_ERR(alg);
	if (!alg->deriver)
		return ncr_algorithm_refuse(req, alg);
	err = ncr_attrs_expect(req, req->attrs.present & ATTR(OUTPUT),
			       alg->deriver->use == NCR_KEY_ENCAPSULATE ? ATTR(OUTPUT) : 0, 0);
	if (err)
		return err;

	parent = ncr_request_key(req, NCR_ATTR_KEY, alg->deriver->use);
	if (IS_ERR(parent))
		return PTR_ERR(parent);
	err = ncr_algorithm_check_key(req, alg, parent);
	if (err)
		return err;

	key = ncr_key_begin(req, NCR_ORIGIN_DERIVED);
	if (IS_ERR(key))
		return PTR_ERR(key);
	/* The same inputs would give the same bytes again, to a key that may decrypt. */
	if (key->policy.purpose != NCR_PURPOSE_GENERAL)
		return ncr_fail(req, -EPERM, "only a general key can be derived");
	return ncr_tally_use(req, parent, alg->deriver->use) ?:
	       derive_value(req, alg->deriver, parent, key) ?: ncr_file_add_key(req, key);
}
