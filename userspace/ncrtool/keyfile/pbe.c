// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>
#include <stdio.h>

#include "kdf.h"
#include "pbe.h"

#define PKCS5		"1.2.840.113549.1.5."
#define PKCS12_PBE	"1.2.840.113549.1.12.1."
#define OID_PBKDF2	PKCS5 "12"
#define OID_PBES2	PKCS5 "13"
#define OID_SCRYPT	"1.3.6.1.4.1.11591.4.11"

#define PEM_SALT_SIZE	8
#define MIN_MAC_KEY	20
#define MAX_MAC_KEY	256
#define WHAT		"encrypted key"

/* The schemes whose OID settles both the hash and the cipher. */
static const struct scheme {
	const char *oid;
	const struct nettle_hash *hash;
	const char *cipher;
	bool is_pkcs12;
} schemes[] = {
	{ PKCS5 "3", &nettle_md5, "DES-CBC", false },
	{ PKCS5 "6", &nettle_md5, "RC2-64-CBC", false },
	{ PKCS5 "10", &nettle_sha1, "DES-CBC", false },
	{ PKCS5 "11", &nettle_sha1, "RC2-64-CBC", false },
	{ PKCS12_PBE "1", &nettle_sha1, "RC4", true },
	{ PKCS12_PBE "2", &nettle_sha1, "RC4-40", true },
	{ PKCS12_PBE "3", &nettle_sha1, "DES-EDE3-CBC", true },
	{ PKCS12_PBE "4", &nettle_sha1, "DES-EDE-CBC", true },
	{ PKCS12_PBE "5", &nettle_sha1, "RC2-CBC", true },
	{ PKCS12_PBE "6", &nettle_sha1, "RC2-40-CBC", true },
};

/* Lives in the pool, so it is wiped. */
struct keying {
	struct cipher cipher;
	uint8_t key[CIPHER_MAX_KEY + CIPHER_MAX_IV];
	const uint8_t *iv;
};

/* These formats have no MAC: a wrong password shows only as nonsense. */
static bool is_one_sequence(struct bytes data)
{
	struct asn1_item item;
	struct bytes body;

	if (!asn1_take(&data, ASN1_SEQUENCE, &body) || data.len)
		return false;
	while (body.len)
		if (!asn1_next(&body, &item))
			return false;
	return true;
}

static bool pbe_unpad(struct bytes *data, size_t block)
{
	size_t padding = data->data[data->len - 1];

	if (!padding || padding > block)
		return false;
	data->len -= padding;
	for (size_t i = 0; i < padding; i++)
		if (data->data[data->len + i] != padding)
			return false;
	return true;
}

static int decrypt_pbe(struct parser *parser, const struct keying *keying, struct bytes *data)
{
	const struct cipher *cipher = &keying->cipher;
	const struct cipher_mode *mode = cipher->mode;
	uint8_t *plain;

	if (!data->len || mode->tag_len || (mode->whole_blocks && data->len % cipher->iv_len))
		return parser_damaged(parser, WHAT);
	plain = parser_alloc(parser, data->len);
	if (!plain)
		return -ENOMEM;
	data->data = memcpy(plain, data->data, data->len);
	if (!mode->decrypt(cipher, keying->key, keying->iv, plain, data->len))
		return parser_damaged(parser, WHAT);
	if (mode->whole_blocks && !pbe_unpad(data, cipher->iv_len))
		return -EKEYREJECTED;
	return is_one_sequence(*data) ? 0 : -EKEYREJECTED;
}

int pbe_take_header(struct parser *parser, const char **text, struct pbe_header *header)
{
	const char *name = *text + strspn(*text, " \r\n"), *hex;
	size_t len = strcspn(name, ", \r\n"), digits;
	char shown[32];

	header->cipher = cipher_find(bytes_of(name, len));
	if (!header->cipher || header->cipher->iv_len < PEM_SALT_SIZE) {
		snprintf(shown, sizeof(shown), "%.*s", (int)len, name);
		return parser_unsupported(parser, "cipher", shown);
	}
	hex = name + len + strspn(name + len, ", \r\n");
	digits = 2 * header->cipher->iv_len;
	if (strnlen(hex, digits) < digits ||
	    sodium_hex2bin(header->iv, sizeof(header->iv), hex, digits, NULL, NULL, NULL))
		return parser_damaged(parser, "DEK-Info line");
	*text = hex + digits;
	return 0;
}

int pbe_decrypt_pem(struct parser *parser, const struct pbe_header *header, struct bytes *data)
{
	const struct kdf kdf = { &nettle_md5, bytes_of(header->iv, PEM_SALT_SIZE), 1 };
	struct keying *keying = parser_alloc(parser, sizeof(*keying));

	if (!keying)
		return -ENOMEM;
	keying->cipher = *header->cipher;
	keying->iv = header->iv;
	return kdf_pbkdf1(parser, &kdf, keying->key, keying->cipher.key_len) ?:
	       decrypt_pbe(parser, keying, data);
}

/* Every derivation's parameters start alike. Leaves the rest in @params. */
static bool take_salt_and_cost(struct bytes *params, struct kdf *kdf)
{
	struct bytes outer = *params;

	return asn1_take(&outer, ASN1_SEQUENCE, params) &&
	       asn1_take(params, ASN1_OCTET_STRING, &kdf->salt) &&
	       asn1_take_number(params, &kdf->iterations);
}

static int derive_for_scheme(struct parser *parser, const struct scheme *scheme,
			     struct bytes params, struct keying *keying)
{
	const struct cipher *cipher = cipher_find(bytes_of_string(scheme->cipher));
	uint8_t *iv = keying->key + cipher->key_len;
	struct kdf kdf = { .hash = scheme->hash };

	if (!take_salt_and_cost(&params, &kdf))
		return parser_damaged(parser, WHAT);
	keying->cipher = *cipher;
	keying->iv = iv;
	if (!scheme->is_pkcs12)
		return kdf_pbkdf1(parser, &kdf, keying->key, cipher->key_len + cipher->iv_len);
	return kdf_pkcs12(parser, &kdf, KDF_KEY, keying->key, cipher->key_len) ?:
	       (cipher->iv_len ? kdf_pkcs12(parser, &kdf, KDF_IV, iv, cipher->iv_len) : 0);
}

/* It is given for ciphers whose keys vary in length, and may be for others. */
static bool take_key_length(struct bytes *params, struct cipher *cipher)
{
	uint64_t len = cipher->key_len;

	asn1_take_number(params, &len);
	cipher->key_len = len;
	return len && len <= CIPHER_MAX_KEY;
}

/* What ends PBKDF2's parameters. */
static int take_prf(struct parser *parser, struct bytes *params, struct kdf *kdf)
{
	struct asn1_typed prf;

	kdf->hash = &nettle_sha1;
	if (!asn1_take_typed(params, &prf))
		return 0;
	kdf->hash = kdf_hash(prf.oid);
	return kdf->hash ? 0 : parser_unsupported(parser, "hash", prf.oid);
}

static int derive_pbkdf2(struct parser *parser, struct bytes params, struct keying *keying)
{
	struct kdf kdf = { 0 };

	if (!take_salt_and_cost(&params, &kdf) || !take_key_length(&params, &keying->cipher))
		return parser_damaged(parser, WHAT);
	return take_prf(parser, &params, &kdf) ?:
	       kdf_pbkdf2(parser, &kdf, keying->key, keying->cipher.key_len);
}

static int derive_scrypt(struct parser *parser, struct bytes params, struct keying *keying)
{
	struct kdf kdf = { 0 };
	uint64_t r, p;

	if (!take_salt_and_cost(&params, &kdf) || !asn1_take_number(&params, &r) ||
	    !asn1_take_number(&params, &p) || !take_key_length(&params, &keying->cipher))
		return parser_damaged(parser, WHAT);
	return kdf_scrypt(parser, &kdf, r, p, keying->key, keying->cipher.key_len);
}

/* RC2's IV is in a SEQUENCE, after a number that only repeats the key's length. */
static bool take_iv(struct bytes params, struct keying *keying)
{
	struct bytes iv, inner;
	uint64_t version;

	if (asn1_take(&params, ASN1_SEQUENCE, &inner)) {
		params = inner;
		asn1_take_number(&params, &version);
	}
	if (!asn1_take(&params, ASN1_OCTET_STRING, &iv))
		return false;
	keying->iv = iv.data;
	return iv.len == keying->cipher.iv_len;
}

static int derive_pbes2(struct parser *parser, struct bytes params, struct keying *keying)
{
	struct asn1_typed kdf, encryption;
	const struct cipher *cipher;
	struct bytes body;

	if (!asn1_take(&params, ASN1_SEQUENCE, &body) || !asn1_take_typed(&body, &kdf) ||
	    !asn1_take_typed(&body, &encryption))
		return parser_damaged(parser, WHAT);
	cipher = cipher_find(bytes_of_string(encryption.oid));
	if (!cipher)
		return parser_unsupported(parser, "cipher", encryption.oid);
	keying->cipher = *cipher;
	if (!take_iv(encryption.rest, keying))
		return parser_damaged(parser, WHAT);
	if (!strcmp(kdf.oid, OID_PBKDF2))
		return derive_pbkdf2(parser, kdf.rest, keying);
	if (!strcmp(kdf.oid, OID_SCRYPT))
		return derive_scrypt(parser, kdf.rest, keying);
	return parser_unsupported(parser, "key derivation", kdf.oid);
}

static int pbe_derive(struct parser *parser, const struct asn1_typed *algorithm,
		      struct keying *keying)
{
	if (!strcmp(algorithm->oid, OID_PBES2))
		return derive_pbes2(parser, algorithm->rest, keying);
	for_each_row(scheme, schemes)
		if (!strcmp(algorithm->oid, scheme->oid))
			return derive_for_scheme(parser, scheme, algorithm->rest, keying);
	return parser_unsupported(parser, "encryption scheme", algorithm->oid);
}

int pbe_decrypt(struct parser *parser, const struct asn1_typed *algorithm, struct bytes *data)
{
	struct keying *keying = parser_alloc(parser, sizeof(*keying));

	if (!keying)
		return -ENOMEM;
	return pbe_derive(parser, algorithm, keying) ?: decrypt_pbe(parser, keying, data);
}

int pbe_check_pbmac1(struct parser *parser, struct bytes params, struct bytes data,
		     struct bytes mac)
{
	uint8_t *key = parser_alloc(parser, MAX_MAC_KEY);
	struct asn1_typed derivation, scheme;
	const struct nettle_hash *hash;
	struct kdf kdf = { 0 };
	struct bytes body;
	uint64_t len;

	if (!key)
		return -ENOMEM;
	if (!asn1_take(&params, ASN1_SEQUENCE, &body) || !asn1_take_typed(&body, &derivation) ||
	    !asn1_take_typed(&body, &scheme))
		return parser_damaged(parser, "PKCS#12 MAC");
	if (strcmp(derivation.oid, OID_PBKDF2) != 0)
		return parser_unsupported(parser, "key derivation", derivation.oid);
	hash = kdf_hash(scheme.oid);
	if (!hash)
		return parser_unsupported(parser, "PKCS#12 MAC", scheme.oid);
	if (!take_salt_and_cost(&derivation.rest, &kdf) ||
	    !asn1_take_number(&derivation.rest, &len) || len < MIN_MAC_KEY || len > MAX_MAC_KEY)
		return parser_damaged(parser, "PKCS#12 MAC");
	return take_prf(parser, &derivation.rest, &kdf) ?: kdf_pbkdf2(parser, &kdf, key, len) ?:
	       kdf_check_hmac(parser, hash, bytes_of(key, len), data, mac);
}
