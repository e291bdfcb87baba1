// SPDX-License-Identifier: GPL-2.0-only
/* ML-KEM. Either side's shared secret becomes a key, as an agreement's does. */

#include <linux/slab.h>

#include "backend/backend.h"
#include "base/request.h"
#include "deriver.h"
#include "key/key.h"

/* No standard says which end of the secret a shorter key would get. */
static int check_wanted(struct ncr_request *req, size_t wanted)
{
	if (wanted && wanted != NCR_MLKEM_SHARED_SIZE)
		return ncr_fail(req, -EMSGSIZE, "ML-KEM gives a key of %u bits, not %zu",
				8 * NCR_MLKEM_SHARED_SIZE, 8 * wanted);
	return 0;
}

static ssize_t mlkem_encapsulate(struct ncr_request *req, const struct ncr_key *key, size_t wanted,
				 u8 *out)
{
	const struct ncr_lattice *set = key->type->lattice;
	struct ncr_stream *reply __free(kfree) = ncr_stream_new();
	u8 *ciphertext __free(kfree) = kmalloc(set->output_size, GFP_KERNEL);
	int err;

	if (!reply || !ciphertext)
		return -ENOMEM;
	err = check_wanted(req, wanted) ?:
	      ncr_mlkem_encapsulate(set, ncr_key_part(key, NCR_ATTR_PUBLIC), ciphertext, out);
	if (err)
		return err;
	ncr_stream_put(reply, NCR_ATTR_PEER, ciphertext, set->output_size);
	return ncr_request_write(req, reply->data, reply->len) ?: NCR_MLKEM_SHARED_SIZE;
}

static ssize_t mlkem_decapsulate(struct ncr_request *req, const struct ncr_key *key, size_t wanted,
				 u8 *out)
{
	struct ncr_bytes ciphertext = ncr_attr_bytes(&req->attrs, NCR_ATTR_PEER);
	const struct ncr_lattice *set = key->type->lattice;

	if (ciphertext.len != set->output_size)
		return ncr_fail(req, -EDOM, "an %s ciphertext has %zu bytes, not %zu",
				key->type->name, set->output_size, ciphertext.len);
	return check_wanted(req, wanted) ?:
	       ncr_mlkem_decapsulate(set, key->expanded, ciphertext.data, out) ?:
	       NCR_MLKEM_SHARED_SIZE;
}

const struct ncr_deriver ncr_encapsulator = { NCR_KEY_ENCAPSULATE, mlkem_encapsulate };
const struct ncr_deriver ncr_decapsulator = { NCR_KEY_DECAPSULATE, mlkem_decapsulate };
