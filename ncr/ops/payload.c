// SPDX-License-Identifier: GPL-2.0-only
/* What a wrapped key holds. Documentation/formats.md has the format. */

#include <crypto/utils.h>

#include "base/request.h"
#include "wrapper.h"

#define PAYLOAD_MAGIC	"NCR-WRAP"
#define PAYLOAD_VERSION	1

void ncr_payload_init(struct ncr_payload *payload, enum ncr_payload_kind kind, size_t len)
{
	memcpy(payload->magic, PAYLOAD_MAGIC, sizeof(payload->magic));
	payload->version = cpu_to_le16(PAYLOAD_VERSION);
	payload->kind = cpu_to_le16(kind);
	payload->len = cpu_to_le32(len);
}

bool ncr_payload_is_native(struct ncr_bytes text)
{
	return text.len >= sizeof(struct ncr_payload) &&
	       !crypto_memneq(text.data, PAYLOAD_MAGIC, strlen(PAYLOAD_MAGIC));
}

/* Returns 0 if @text is a bare secret. Otherwise narrows it to the payload's body and returns 1. */
int ncr_payload_open(struct ncr_request *req, enum ncr_payload_kind kind, struct ncr_bytes *text)
{
	struct ncr_payload payload;

	if (!ncr_payload_is_native(*text))
		return 0;
	memcpy(&payload, text->data, sizeof(payload));

	if (le16_to_cpu(payload.version) != PAYLOAD_VERSION)
		return ncr_fail(req, -EPROTONOSUPPORT,
				"the key is wrapped in format %u, which needs a newer module",
				le16_to_cpu(payload.version));
	if (le16_to_cpu(payload.kind) != kind ||
	    le32_to_cpu(payload.len) > text->len - sizeof(payload))
		return -EBADMSG;
	*text = (struct ncr_bytes){ text->data + sizeof(payload), le32_to_cpu(payload.len) };
	return 1;
}
