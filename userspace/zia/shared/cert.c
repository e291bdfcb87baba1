// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <sodium.h>
#include <stdio.h>
#include <time.h>

#include "cert.h"
#include "codec.h"
#include "common/clock.h"
#include "common/digest.h"
#include "common/escape.h"
#include "common/memory.h"
#include "common/report.h"

#define NAME_START	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SIGNED_SIZE	offsetof(struct ncr_cert, signature)

#define REQUEST_VERSION	1
#define CHECKSUM_SIZE	4
#define REQUEST_MAX	(2 * PUBLIC_KEY_SIZE + CHECKSUM_SIZE)
#define BASE64		sodium_base64_VARIANT_URLSAFE_NO_PADDING
#define BLANKS		" \t\r\n"

const char *role_name(enum ncr_cert_role role)
{
	return role == NCR_ROLE_HOST ? "host" : "token";
}

bool name_is_valid(const char *name)
{
	size_t len = strspn(name, NAME_START ".-@");

	return !name[len] && len < NAME_SIZE && strspn(name, NAME_START);
}

static const char *request_prefix(enum ncr_cert_role role)
{
	return xformat("zia-%s-%d-", role_name(role), REQUEST_VERSION);
}

static struct bytes request_bytes(const struct cert_request *request)
{
	struct writer out = WRITER(xalloc(REQUEST_MAX), REQUEST_MAX);
	uint8_t digest[SHA256_DIGEST_SIZE];

	put_bytes(&out, request->key, PUBLIC_KEY_SIZE);
	if (request->role == NCR_ROLE_TOKEN)
		put_bytes(&out, request->box_key, PUBLIC_KEY_SIZE);
	DIGEST(digest, written(&out));
	put_bytes(&out, digest, CHECKSUM_SIZE);
	return written(&out);
}

const char *cert_request_format(const struct cert_request *request)
{
	char text[sodium_base64_ENCODED_LEN(REQUEST_MAX, BASE64)];
	struct bytes raw = request_bytes(request);

	sodium_bin2base64(text, sizeof(text), raw.data, raw.len, BASE64);
	return xformat("%s%s", request_prefix(request->role), text);
}

struct cert_request cert_request_parse(const char *text)
{
	struct cert_request request = { .role = NCR_ROLE_HOST };
	uint8_t raw[REQUEST_MAX] = {};
	const char *prefix;
	size_t len;

	text += strspn(text, BLANKS);
	if (bytes_start_with(bytes_of_string(text), bytes_of_string("zia-token-")))
		request.role = NCR_ROLE_TOKEN;
	prefix = request_prefix(request.role);
	if (!bytes_start_with(bytes_of_string(text), bytes_of_string(prefix)))
		die(STATUS_BAD_INPUT,
		    "that is not a request of version %d; 'zia domain request' prints a host's, "
		    "and 'zia-token request' a token's", REQUEST_VERSION);

	text += strlen(prefix);
	if (sodium_base642bin(raw, sizeof(raw), text, strlen(text), BLANKS, &len, NULL, BASE64))
		len = 0;
	memcpy(request.key, raw, PUBLIC_KEY_SIZE);
	if (request.role == NCR_ROLE_TOKEN)
		memcpy(request.box_key, raw + PUBLIC_KEY_SIZE, PUBLIC_KEY_SIZE);
	if (!bytes_equal(bytes_of(raw, len), request_bytes(&request)))
		die(STATUS_BAD_INPUT, "the request is mistyped or cut short; copy it again");
	return request;
}

const char *fingerprint(const uint8_t key[PUBLIC_KEY_SIZE])
{
	uint8_t digest[SHA256_DIGEST_SIZE];
	const char *hex;

	DIGEST(digest, bytes_of(key, PUBLIC_KEY_SIZE));
	hex = as_hex(bytes_of(digest, sizeof(digest)));
	return xformat("%.8s-%.8s-%.8s-%.8s", hex, hex + 8, hex + 16, hex + 24);
}

void authority_public_key(uint8_t key[PUBLIC_KEY_SIZE], const uint8_t seed[SEED_SIZE])
{
	uint8_t secret[crypto_sign_SECRETKEYBYTES];

	crypto_sign_seed_keypair(key, secret, seed);
	sodium_memzero(secret, sizeof(secret));
}

void authority_sign(uint8_t signature[SIGNATURE_SIZE], const uint8_t seed[SEED_SIZE],
		    struct bytes message)
{
	uint8_t secret[crypto_sign_SECRETKEYBYTES], key[PUBLIC_KEY_SIZE];

	crypto_sign_seed_keypair(key, secret, seed);
	crypto_sign_detached(signature, NULL, message.data, message.len, secret);
	sodium_memzero(secret, sizeof(secret));
}

void cert_issue(struct ncr_cert *cert, const uint8_t seed[SEED_SIZE], enum ncr_cert_role role,
		const uint8_t key[PUBLIC_KEY_SIZE], const char *name, unsigned int days)
{
	uint64_t now = time(NULL);
	struct ncr_cert made = {
		.version = NCR_CERT_VERSION,
		.role = role,
		/* A device's clock may be behind the authority's. */
		.not_before = htole64(now > DAY ? now - DAY : 0),
		.not_after = htole64(now + (uint64_t)days * DAY),
	};

	memcpy(made.magic, NCR_CERT_MAGIC, sizeof(made.magic));
	memcpy(made.key, key, sizeof(made.key));
	snprintf(made.name, sizeof(made.name), "%s", name);
	authority_sign(made.signature, seed, bytes_of(&made, SIGNED_SIZE));
	*cert = made;
}

bool cert_is_well_formed(const struct ncr_cert *cert)
{
	return !memcmp(cert->magic, NCR_CERT_MAGIC, sizeof(cert->magic)) &&
	       cert->version == NCR_CERT_VERSION &&
	       (cert->role == NCR_ROLE_HOST || cert->role == NCR_ROLE_TOKEN) &&
	       sodium_is_zero(cert->reserved, sizeof(cert->reserved)) &&
	       !cert->name[sizeof(cert->name) - 1] && name_is_valid(cert->name);
}

bool cert_is_authentic(const struct ncr_cert *cert, enum ncr_cert_role role,
		       const uint8_t authority[PUBLIC_KEY_SIZE])
{
	return cert_is_well_formed(cert) && cert->role == role &&
	       !crypto_sign_verify_detached(cert->signature, (const uint8_t *)cert, SIGNED_SIZE,
					    authority);
}

bool cert_is_current(const struct ncr_cert *cert)
{
	uint64_t now = time(NULL);

	return le64toh(cert->not_before) <= now && now <= cert_expiry(cert);
}

uint64_t cert_expiry(const struct ncr_cert *cert)
{
	return le64toh(cert->not_after);
}
