// SPDX-License-Identifier: GPL-2.0-only
/* The AES key wraps of RFC 3394 and RFC 5649. */

#include <linux/unaligned.h>

#include "base/constant_time.h"
#include "base/request.h"
#include "key/key.h"
#include "wrapper.h"

#define HALF		NCR_WRAP_ALIGN
#define KWP_CHECK	0xa65959a6U

static struct crypto_skcipher *cipher_of(struct ncr_key *kek)
{
	return ncr_tfm_skcipher(&kek->tfms, "ecb(aes)", ncr_key_bytes(kek, NCR_ATTR_SECRET));
}

static int wrap_payload(struct ncr_key *kek, u64 check, struct ncr_bytes payload,
			struct ncr_stream *out)
{
	size_t len = HALF + round_up(payload.len, HALF);
	u8 *data = ncr_stream_extend(out, len);

	if (!data)
		return -E2BIG;
	memcpy(data + HALF, payload.data, payload.len);
	return ncr_kw_wrap(cipher_of(kek), check, data, len);
}

static int kw_check_value(struct ncr_request *req, u64 *check)
{
	struct ncr_bytes iv = ncr_attr_bytes(&req->attrs, NCR_ATTR_IV);

	if (req->attrs.present & ATTR(IV) && iv.len != HALF)
		return ncr_fail(req, -EINVAL, "RFC 3394's IV has %u bytes", HALF);
	*check = iv.len ? get_unaligned_be64(iv.data) : NCR_KW_CHECK;
	return 0;
}

static int kw_wrap(struct ncr_request *req, struct ncr_key *kek, struct ncr_bytes payload,
		   struct ncr_stream *out)
{
	u64 check;

	if (payload.len % HALF || payload.len < 2 * HALF)
		return ncr_fail(req, -EMSGSIZE, "RFC 3394 wraps multiples of 8 bytes, from 16");
	return kw_check_value(req, &check) ?: wrap_payload(kek, check, payload, out);
}

static int kwp_wrap(struct ncr_request *req, struct ncr_key *kek, struct ncr_bytes payload,
		    struct ncr_stream *out)
{
	return wrap_payload(kek, (u64)KWP_CHECK << 32 | payload.len, payload, out);
}

static int kw_unwrap(struct ncr_request *req, struct ncr_key *kek, u8 *data, size_t len,
		     struct ncr_bytes *payload)
{
	u64 check;
	int err;

	if (len % HALF || len < 3 * HALF)
		return -EBADMSG;
	err = kw_check_value(req, &check) ?: ncr_kw_unwrap(cipher_of(kek), data, len);
	if (err)
		return err;
	*payload = (struct ncr_bytes){ data + HALF, len - HALF };
	return get_unaligned_be64(data) == check ? 0 : -EBADMSG;
}

static int kwp_unwrap(struct ncr_request *req, struct ncr_key *kek, u8 *data, size_t len,
		      struct ncr_bytes *payload)
{
	u32 good, stated, padding, i;
	int err;

	if (len % HALF || len < 2 * HALF)
		return -EBADMSG;
	err = ncr_kw_unwrap(cipher_of(kek), data, len);
	if (err)
		return err;

	stated = get_unaligned_be32(data + sizeof(u32));
	padding = len - HALF - stated;
	good = ct_equal(get_unaligned_be32(data), KWP_CHECK) & ct_less(padding, HALF);
	for (i = 0; i < HALF; i++)
		good &= ~ct_less(i, padding) | ct_equal(data[len - 1 - i], 0);

	*payload = (struct ncr_bytes){ data + HALF, stated };
	return good ? 0 : -EBADMSG;
}

const struct ncr_wrapper ncr_kw_wrapper = { .wrap = kw_wrap, .unwrap = kw_unwrap };
const struct ncr_wrapper ncr_kwp_wrapper = { .wrap = kwp_wrap, .unwrap = kwp_unwrap };
