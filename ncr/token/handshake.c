// SPDX-License-Identifier: GPL-2.0-only
/* Finding the token, and making sure that it is the right one. */

#include <linux/random.h>
#include <linux/string.h>
#include <linux/timekeeping.h>

#include "backend/backend.h"
#include "handshake.h"
#include "presence.h"

size_t ncr_handshake_send(struct ncr_token *token, union ncr_datagram *datagram, ktime_t now)
{
	struct ncr_link *link = &token->link;

	link->next_send = now + ncr_link_span(NCR_SEARCH_MS);
	if (now >= link->hello_expires) {
		get_random_bytes(&link->number, sizeof(link->number));
		link->hello.header = ncr_link_header(link, NCR_WIRE_HELLO);
		if (!ncr_noise_write_hello(&link->noise, &link->hello))
			return 0;
		link->hello_expires = now + ncr_link_span(NCR_EPHEMERAL_MS);
	}
	datagram->hello = link->hello;
	return sizeof(datagram->hello);
}

/* Anyone can answer a hello, so this works on a copy until the answer is known to be good. */
bool ncr_handshake_receive(struct ncr_token *token, const struct ncr_wire_welcome *welcome,
			   ktime_t now)
{
	struct ncr_link *link = &token->link;
	struct ncr_noise noise = link->noise;
	struct ncr_cert cert;

	if (!link->hello_expires || !ncr_noise_read_welcome(&noise, welcome, &cert) ||
	    memcmp(noise.remote_static, token->key, sizeof(token->key)))
		return false;

	if (ncr_cert_fault(&cert, token->domain_key, NCR_ROLE_TOKEN, token->key) ||
	    !ncr_cert_is_current(&cert)) {
		token->absence = NCR_TOKEN_UNTRUSTED;
		ncr_presence_expect(token, now);
		return true;
	}
	if (!ncr_noise_write_finish(&noise, token->host_key, &token->host_cert, &link->finish))
		return false;

	link->finish.header = ncr_link_header(link, NCR_WIRE_FINISH);
	ncr_noise_split(&noise, &link->channel);
	memzero_explicit(&link->noise, sizeof(link->noise));
	link->phase = NCR_PHASE_OPEN;
	link->next_send = now;
	token->cert = cert;
	ncr_presence_expect(token, now);
	return true;
}

/* Anyone can say this, so it changes only what the user is told. */
bool ncr_handshake_asleep(struct ncr_token *token, ktime_t now)
{
	if (!token->link.hello_expires)
		return false;
	token->absence = NCR_TOKEN_LOCKED;
	ncr_presence_expect(token, now);
	return true;
}

/* NULL if the domain has certified @key for @role, whatever the dates. */
const char *ncr_cert_fault(const struct ncr_cert *cert, const u8 *domain_key,
			   enum ncr_cert_role role, const u8 *key)
{
	if (memcmp(cert->magic, NCR_CERT_MAGIC, sizeof(cert->magic)))
		return "is not a certificate";
	if (cert->version != NCR_CERT_VERSION)
		return "has a version that this module does not know";
	if (!mem_is_zero(cert->reserved, sizeof(cert->reserved)) ||
	    cert->name[sizeof(cert->name) - 1])
		return "is malformed";
	if (ncr_ed25519_verify(domain_key, (const u8 *)cert, offsetof(struct ncr_cert, signature),
			       cert->signature))
		return "is not signed by the domain key";
	if (cert->role != role)
		return "is for another role";
	return memcmp(cert->key, key, sizeof(cert->key)) ? "is for another key" : NULL;
}

bool ncr_cert_is_current(const struct ncr_cert *cert)
{
	u64 now = ktime_get_real_seconds();

	return now >= le64_to_cpu(cert->not_before) && now <= le64_to_cpu(cert->not_after);
}
