// SPDX-License-Identifier: GPL-2.0-or-later
#include <nettle/hmac.h>
#include <nettle/pbkdf2.h>
#include <sodium.h>
#include <sys/param.h>
#include <unistr.h>

#include "bcrypt.h"
#include "kdf.h"

/* One round of bcrypt_pbkdf takes about as long as this many iterations of a hash. */
#define BCRYPT_WEIGHT	16384

#define RSADSI_DIGEST	"1.2.840.113549.2."
#define NIST_HASH	"2.16.840.1.101.3.4.2."

static const struct {
	const struct nettle_hash *hash;
	const char *oid, *hmac_oid;
} hashes[] = {
	{ &nettle_md5, RSADSI_DIGEST "5", RSADSI_DIGEST "6" },
	{ &nettle_sha1, "1.3.14.3.2.26", RSADSI_DIGEST "7" },
	{ &nettle_sha224, NIST_HASH "4", RSADSI_DIGEST "8" },
	{ &nettle_sha256, NIST_HASH "1", RSADSI_DIGEST "9" },
	{ &nettle_sha384, NIST_HASH "2", RSADSI_DIGEST "10" },
	{ &nettle_sha512, NIST_HASH "3", RSADSI_DIGEST "11" },
	{ &nettle_sha512_224, NIST_HASH "5", RSADSI_DIGEST "12" },
	{ &nettle_sha512_256, NIST_HASH "6", RSADSI_DIGEST "13" },
	{ &nettle_sha3_224, NIST_HASH "7", NIST_HASH "13" },
	{ &nettle_sha3_256, NIST_HASH "8", NIST_HASH "14" },
	{ &nettle_sha3_384, NIST_HASH "9", NIST_HASH "15" },
	{ &nettle_sha3_512, NIST_HASH "10", NIST_HASH "16" },
};

struct mac {
	const struct nettle_hash *hash;
	void *outer, *inner, *state;
};

const struct nettle_hash *kdf_hash(const char *oid)
{
	for_each_row(row, hashes)
		if (!strcmp(oid, row->oid) || !strcmp(oid, row->hmac_oid))
			return row->hash;
	return NULL;
}

static int too_costly(struct parser *parser)
{
	return parser_fail(parser, E2BIG, "asks for too much work or memory to check a password; "
			   "if you trust it, save it again with fewer iterations or rounds");
}

static int kdf_charge(struct parser *parser, uint64_t iterations, uint64_t weight)
{
	if (!iterations || !weight)
		return parser_damaged(parser, "encrypted key");
	if (iterations > parser->work_left / weight)
		return too_costly(parser);
	parser->work_left -= iterations * weight;
	return 0;
}

static int charge_blocks(struct parser *parser, const struct kdf *kdf, size_t len)
{
	return kdf_charge(parser, kdf->iterations, howmany(len, kdf->hash->digest_size));
}

/* Finishes the hash in @state, and hashes its digest over and over. */
static void kdf_iterate(const struct kdf *kdf, void *state, uint8_t *digest)
{
	const struct nettle_hash *hash = kdf->hash;

	hash->digest(state, hash->digest_size, digest);
	for (uint64_t i = 1; i < kdf->iterations; i++) {
		hash->update(state, hash->digest_size, digest);
		hash->digest(state, hash->digest_size, digest);
	}
}

int kdf_pbkdf1(struct parser *parser, const struct kdf *kdf, uint8_t *out, size_t len)
{
	const struct nettle_hash *hash = kdf->hash;
	uint8_t *digest = parser_alloc(parser, hash->digest_size);
	void *state = parser_alloc(parser, hash->context_size);
	int err = digest && state ? charge_blocks(parser, kdf, len) : -ENOMEM;

	for (size_t done = 0; !err && done < len; done += hash->digest_size) {
		hash->init(state);
		hash->update(state, done ? hash->digest_size : 0, digest);
		hash->update(state, parser->password.len, parser->password.data);
		hash->update(state, kdf->salt.len, kdf->salt.data);
		kdf_iterate(kdf, state, digest);
		memcpy(out + done, digest, MIN(len - done, hash->digest_size));
	}
	return err;
}

static int mac_init(struct parser *parser, struct mac *mac, const struct nettle_hash *hash,
		    struct bytes key)
{
	mac->hash = hash;
	mac->outer = parser_alloc(parser, hash->context_size);
	mac->inner = parser_alloc(parser, hash->context_size);
	mac->state = parser_alloc(parser, hash->context_size);
	if (!mac->outer || !mac->inner || !mac->state)
		return -ENOMEM;
	hmac_set_key(mac->outer, mac->inner, mac->state, hash, key.len, key.data);
	return 0;
}

static void mac_update(void *arg, size_t len, const uint8_t *data)
{
	struct mac *mac = arg;

	hmac_update(mac->state, mac->hash, len, data);
}

static void mac_digest(void *arg, size_t len, uint8_t *digest)
{
	struct mac *mac = arg;

	hmac_digest(mac->outer, mac->inner, mac->state, mac->hash, len, digest);
}

int kdf_pbkdf2(struct parser *parser, const struct kdf *kdf, uint8_t *out, size_t len)
{
	struct mac mac;
	int err = mac_init(parser, &mac, kdf->hash, parser->password);

	err = err ?: charge_blocks(parser, kdf, len);
	if (!err)
		pbkdf2(&mac, mac_update, mac_digest, kdf->hash->digest_size, kdf->iterations,
		       kdf->salt.len, kdf->salt.data, len, out);
	return err;
}

/*
 * The standard has big-endian UTF-16 with a zero at the end. Some programs leave the zero off an
 * empty password, and OpenSSL before 1.1 took each byte of UTF-8 for a character.
 */
static struct bytes wide_password(struct parser *parser)
{
	struct bytes rest = parser->password;
	uint8_t *wide = parser_alloc(parser, 2 * rest.len + 2), *out = wide;

	parser->encoding_matters = !rest.len;
	if (!wide || (!rest.len && parser->other_encoding))
		return bytes_of(wide, 0);
	while (rest.len) {
		uint16_t units[2];
		ucs4_t c;
		int len = u8_mbtoucr(&c, rest.data, rest.len), count;

		parser->encoding_matters |= len > 1;
		if (len < 0 || parser->other_encoding) {
			c = *rest.data;
			len = 1;
		}
		bytes_take(&rest, len);
		count = u16_uctomb(units, c, 2);
		for (int i = 0; i < count; i++) {
			*out++ = units[i] >> 8;
			*out++ = units[i];
		}
	}
	return bytes_of(wide, out + 2 - wide);
}

/* Repeats @pattern up to a whole number of blocks. */
static uint8_t *fill_blocks(uint8_t *out, struct bytes pattern, size_t block)
{
	for (size_t i = 0; i < roundup(pattern.len, block); i++)
		*out++ = pattern.data[i % pattern.len];
	return out;
}

/* Adds @addend and one to the big-endian number @block. */
static void add_and_increment(uint8_t *block, const uint8_t *addend, size_t len)
{
	for (unsigned int carry = 1; len--; carry >>= 8) {
		carry += block[len] + addend[len];
		block[len] = carry;
	}
}

/* RFC 7292, appendix B.2. */
int kdf_pkcs12(struct parser *parser, const struct kdf *kdf, enum kdf_purpose purpose,
	       uint8_t *out, size_t len)
{
	const struct nettle_hash *hash = kdf->hash;
	const size_t block = hash->block_size;
	struct bytes password = wide_password(parser);
	uint8_t *input = parser_alloc(parser, 3 * block + kdf->salt.len + password.len), *end;
	uint8_t *digest = parser_alloc(parser, block);
	void *state = parser_alloc(parser, hash->context_size);
	int err;

	if (!password.data || !input || !digest || !state)
		return -ENOMEM;
	err = charge_blocks(parser, kdf, len);
	memset(input, purpose, block);
	end = fill_blocks(fill_blocks(input + block, kdf->salt, block), password, block);
	for (size_t done = 0; !err && done < len; done += hash->digest_size) {
		hash->init(state);
		hash->update(state, end - input, input);
		kdf_iterate(kdf, state, digest);
		memcpy(out + done, digest, MIN(len - done, hash->digest_size));

		fill_blocks(digest, bytes_of(digest, hash->digest_size), block);
		for (uint8_t *at = input + block; at < end; at += block)
			add_and_increment(at, digest, block);
	}
	return err;
}

int kdf_check_hmac(struct parser *parser, const struct nettle_hash *hash, struct bytes key,
		   struct bytes data, struct bytes expected)
{
	const size_t len = hash->digest_size;
	uint8_t *digest = parser_alloc(parser, len);
	struct mac mac;
	int err = digest ? mac_init(parser, &mac, hash, key) : -ENOMEM;

	if (err)
		return err;
	mac_update(&mac, data.len, data.data);
	mac_digest(&mac, len, digest);
	if (expected.len != len || sodium_memcmp(digest, expected.data, len))
		return -EKEYREJECTED;
	return 0;
}

int kdf_check_mac(struct parser *parser, const struct kdf *kdf, struct bytes data,
		  struct bytes expected)
{
	const size_t len = kdf->hash->digest_size;
	uint8_t *key = parser_alloc(parser, len);

	if (!key)
		return -ENOMEM;
	return kdf_pkcs12(parser, kdf, KDF_MAC, key, len) ?:
	       kdf_check_hmac(parser, kdf->hash, bytes_of(key, len), data, expected);
}

int kdf_scrypt(struct parser *parser, const struct kdf *kdf, uint64_t r, uint64_t p, uint8_t *out,
	       size_t len)
{
	const uint64_t n = kdf->iterations, max_blocks = KDF_MAX_MEMORY / 128;
	int err;

	if (n > max_blocks || r > max_blocks || p > max_blocks || r * (n + p) > max_blocks)
		return too_costly(parser);
	if (n < 2 || !powerof2(n))
		return parser_damaged(parser, "encrypted key");
	/* Around its N steps, each of the p lanes also hashes its r blocks twice. */
	err = kdf_charge(parser, n + 16, r * p);
	if (err)
		return err;
	return crypto_pwhash_scryptsalsa208sha256_ll(parser->password.data, parser->password.len,
						     kdf->salt.data, kdf->salt.len, n, r, p, out,
						     len) ? -ENOMEM : 0;
}

int kdf_bcrypt(struct parser *parser, const struct kdf *kdf, uint8_t *out, size_t len)
{
	int err = kdf_charge(parser, kdf->iterations, BCRYPT_WEIGHT);

	if (!err && !parser->password.len)
		return -EKEYREJECTED;
	if (!err)
		bcrypt_pbkdf(parser->password, kdf->salt, kdf->iterations, out, len);
	return err;
}
