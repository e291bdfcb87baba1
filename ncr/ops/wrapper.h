/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_WRAPPER_H
#define _NCR_WRAPPER_H

#include "base/attrs.h"
#include "base/keywrap.h"

struct ncr_key;
struct ncr_request;

/* What a payload starts with, so that it is never taken for a bare secret. */
struct ncr_payload {
	u8 magic[8];
	__le16 version;
	__le16 kind;
	__le32 len;			/* of the body, without padding */
	u8 body[];
};

/* Owners, groups and limits mean nothing on another host, and stay behind. */
#define NCR_WRAPPED_ATTRS	(ATTR(TYPE) | ATTR(FLAGS) | ATTR(PURPOSE))
#define NCR_WRAPPED_VALUES	(NCR_PART_ATTRS | ATTR(RSA_PSS))

enum ncr_payload_kind {
	NCR_PAYLOAD_KEY = 1,		/* the body is a key's attributes */
	NCR_PAYLOAD_TRANSPORT = 2,	/* it is the AES key of the rest of this message */
};

void ncr_payload_init(struct ncr_payload *payload, enum ncr_payload_kind kind, size_t len);
bool ncr_payload_is_native(struct ncr_bytes text);
int ncr_payload_open(struct ncr_request *req, enum ncr_payload_kind kind, struct ncr_bytes *text);

/* An authenticated way to encrypt a payload. */
struct ncr_wrapper {
	/* Anyone can wrap for this kind of key, so what a payload claims proves nothing. */
	bool public;
	/* Appends to @out, which has room. */
	int (*wrap)(struct ncr_request *req, struct ncr_key *kek, struct ncr_bytes payload,
		    struct ncr_stream *out);
	/* Works in @data, which is from kmalloc(), and points @payload into it. May be -EBADMSG. */
	int (*unwrap)(struct ncr_request *req, struct ncr_key *kek, u8 *data, size_t len,
		      struct ncr_bytes *payload);
};

extern const struct ncr_wrapper ncr_kw_wrapper, ncr_kwp_wrapper, ncr_oaep_wrapper;

#endif /* _NCR_WRAPPER_H */
