// SPDX-License-Identifier: GPL-2.0-or-later
/* A host shows that its attestation key lives beside an endorsement key. The owner decides. */
#include <sodium.h>

#include "host.h"

enum verdict answer_offer(struct exchange *exchange)
{
	typeof(exchange->session->offer) *offer = &exchange->session->offer;
	struct credential credential;

	get_bytes(&exchange->in, &offer->keys, sizeof(offer->keys));
	offer->open = reader_done(&exchange->in) &&
		      credential_make(&credential, offer->secret, &offer->keys);
	if (!offer->open)
		return VERDICT_MALFORMED;
	put_bytes(&exchange->body, &credential, sizeof(credential));
	return VERDICT_CONTINUE;
}

enum verdict answer_activate(struct exchange *exchange)
{
	typeof(exchange->session->offer) *offer = &exchange->session->offer;
	struct bytes secret = get_view(&exchange->in, CREDENTIAL_SECRET_SIZE);
	struct host *host = exchange->host;
	bool right;
	int err;

	if (!reader_done(&exchange->in))
		return VERDICT_MALFORMED;
	right = offer->open && !sodium_memcmp(secret.data, offer->secret, secret.len);
	offer->open = false;
	sodium_memzero(offer->secret, sizeof(offer->secret));
	if (!right)
		return VERDICT_WRONG_SECRET;

	err = host_make_folder(host) ?:
	      record_write_keys(host->folder, RECORD_CANDIDATE, &offer->keys);
	if (err)
		return explain(&exchange->body, VERDICT_TOKEN_FAILED, "%s", strerror(-err));
	return VERDICT_AWAITING_OWNER;
}
